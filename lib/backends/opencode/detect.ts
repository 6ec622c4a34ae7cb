import type { Detect } from '../types';

const detect: Detect = () => document.querySelector('script#oc-theme-preload-script') !== null;

export default detect;
