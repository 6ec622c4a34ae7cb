import type { Detect } from '../types';
import { ownProfile } from './own-profile';

const detect: Detect = async () => (await ownProfile()) !== undefined;

export default detect;
