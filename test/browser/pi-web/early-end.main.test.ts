import { testEarlyEnd, useChat } from '../../rig/setbacks.ts';

testEarlyEnd(useChat('pi-web'));
