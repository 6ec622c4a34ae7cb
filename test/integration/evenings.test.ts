import { test } from 'vitest';
import { playEvenings } from './simulation/evenings.ts';

test("600 runs among a user's moves: what was decided stands, and nothing is done twice", async () => {
  await playEvenings(600, 1);
});
