import { without } from '@/lib/model/lists';
import { second } from '@/lib/model/time';
import { fetchOptions } from '@/lib/platform/relay';
import { Watcher } from '@/lib/watch/watcher';
import { thresholdsFor as defaultThresholds } from '../unit/support/snapshots.ts';

export const plainFetch = (request, signal) => fetch(request.url, fetchOptions(request, signal));

/** Handed-back prompts in memory. `kept` has those of all sessions. */
function promptsInMemory(kept) {
  return {
    async load() {},
    has: () => kept.length > 0,
    keep: async (_id, prompts) => void kept.push(...without(prompts, kept)),
    forget: async (_id, prompts) => void kept.splice(0, kept.length, ...without(kept, prompts)),
  };
}

/** The real watcher with no browser around it. It ends when `signal` aborts. */
export function createWatcher(backend, origin, route, signal, options = {}) {
  const { pollMs = 6 * second, kept = [], publish = async () => {}, rules, profile } = options;
  const platform = {
    routes: () => ({ direct: route, relay: route }),
    onPageRequest() {},
    handedBack: () => promptsInMemory(kept),
    readProfile: async () => profile,
    rules: () => ({ thresholdsFor: defaultThresholds, carriesOn: false, ...rules }),
    translate: (words) => words.key ?? words,
    pollMs,
    publish,
  };
  const meta = { id: 'tested', name: 'Tested' };
  const id = { origin, backend: meta.id };
  const watcher = new Watcher({ meta, connect: backend.connect }, platform, { id });
  signal.addEventListener('abort', () => watcher.end());
  return watcher;
}
