import { describeSetbacks } from '../rig/setbacks.ts';

// The contract tests read these scenes off every app's wire, and the weekly suite plays them in every page.
describeSetbacks('pi-web with the companion', 'pi-web', { options: { companion: true } });
