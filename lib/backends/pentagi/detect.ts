import type { Detect } from '../types';

const detect: Detect = () =>
  /(^| — )PentAGI$/.test(document.title) && document.querySelector('div#root') !== null;

export default detect;
