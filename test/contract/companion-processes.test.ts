import { testProcesses } from './process-scenes.ts';

testProcesses(true);
