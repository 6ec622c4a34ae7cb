import { setPriority } from 'node:os';

// These tests run on a fake clock, so they can give way to the real apps, whose timers are real.
setPriority(10);
