import * as v from 'valibot';
import type { StopRequests } from '@/lib/background/backend';
import type { RunKind } from '../details';
import type { Runs } from './runs';
import type { SentPrompts } from './sent-prompts';

export const abortCommands = {
  agent: 'abort',
  shell: 'abort_bash',
  compaction: 'abort_compaction',
} satisfies Record<RunKind, string>;

/** Several times the slowest healthy stop. docs/pi-web.md has the figures. */
const graceMs = 900;

export const stopRequests = (runs: Runs, sent: SentPrompts): StopRequests => ({
  paths: ['/api/agent/*'],
  graceMs,
  match({ url, json, finished }) {
    const id = /^\/api\/agent\/([^/]+)$/.exec(url.pathname)?.[1];
    if (!id || !v.is(v.object({ type: v.string() }), json)) return undefined;
    const sessionId = decodeURIComponent(id);
    sent.note(sessionId, json, finished);
    // A run goes on after a compaction inside it is stopped.
    const kind = runs.get(sessionId)?.run.kind ?? 'agent';
    const isStop = json.type === abortCommands.agent || json.type === abortCommands[kind];
    return isStop ? { sessionId } : undefined;
  },
});
