import type { Detect } from '../types';

/** Not the login page: a request relayed from there would raise the browser's own login dialog. */
const detect: Detect = () =>
  location.pathname !== '/login' &&
  document.querySelector('meta[name="application-name"][content="Pi Web"]') !== null;

export default detect;
