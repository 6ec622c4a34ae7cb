import { mount } from '@/components/common/mount';
import { Popup } from '@/components/popup/popup';

mount(<Popup />);
