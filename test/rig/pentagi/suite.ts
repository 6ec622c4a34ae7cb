import { afterEach, expect } from 'vitest';
import { startPentagi } from './server.ts';

/** Gives a way to start stand-ins, which are closed after each test. */
export function usePentagi() {
  const started = [];
  afterEach(() => Promise.all(started.splice(0).map(({ close }) => close())));
  return async (version) => {
    started.push(await startPentagi({ version }));
    return started.at(-1);
  };
}

export const says = (tab, words) => expect.poll(() => tab.text()).toMatch(words);
