import { mount } from '@/components/common/mount';
import { Options } from '@/components/options/options';

mount(<Options />);
