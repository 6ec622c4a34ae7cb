import type { Detect } from '../types';

const detect: Detect = () =>
  document.querySelector('meta[name="application-name"][content="Pi Web"]') !== null;

export default detect;
