import { mount } from '@/components/common/mount';
import { Popup } from '@/components/popup/popup';
import { reloadIfOutdated } from '@/lib/storage/reload-once';

void reloadIfOutdated();
mount(<Popup />);
