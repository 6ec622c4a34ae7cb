import { mount } from '@/components/common/mount';
import { Options } from '@/components/options/options';
import { reloadIfOutdated } from '@/lib/storage/reload-once';

void reloadIfOutdated();
mount(<Options />);
