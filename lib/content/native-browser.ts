import type { Browser } from 'webextension-polyfill';

// Takes the polyfill's place in the overlays. For all that they use, both browsers' `chrome` will do.
declare const chrome: Browser;

export default chrome;
