import { describeSetbacks } from '../rig/setbacks.ts';

describeSetbacks('pi-web', 'pi-web');
describeSetbacks('OpenCode 1', 'opencode');
// It resumes such runs by itself.
describeSetbacks('OpenCode 2', 'opencode-2', { lacks: ['restart', 'cut-off'] });
// It ends a cycle and answers an empty reply by itself, and shows no output.
describeSetbacks('OpenHands', 'openhands', { lacks: ['cycle', 'empty', 'cut-off', 'same-line'] });
describeSetbacks('Open WebUI', 'open-webui', { lacks: ['cut-off', 'same-line'] });
