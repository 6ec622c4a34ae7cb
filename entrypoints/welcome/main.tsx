import { mount } from '@/components/common/mount';
import { Welcome } from '@/components/welcome/welcome';

mount(<Welcome />);
