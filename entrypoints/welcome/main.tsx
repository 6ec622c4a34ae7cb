import { mount } from '@/components/mount';
import { Welcome } from '@/components/options/welcome';

mount(<Welcome />);
