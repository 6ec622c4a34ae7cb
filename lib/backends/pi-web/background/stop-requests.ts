import * as v from 'valibot';
import type { PageRequest, StopRequests } from '@/lib/watch/backend';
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

function commandOf({ url, json }: PageRequest) {
  const id = /^\/api\/agent\/([^/]+)$/.exec(url.pathname)?.[1];
  const isCommand = id && v.is(v.object({ type: v.string() }), json);
  return isCommand ? { sessionId: decodeURIComponent(id), type: json.type } : undefined;
}

export const stopRequests = (runs: Runs, sent: SentPrompts): StopRequests => ({
  graceMs,
  prompted(request) {
    const { sessionId, type = '' } = commandOf(request) ?? {};
    const mayBeginRun = /^(prompt|steer|follow_up|bash|compact)$/.test(type);
    return sessionId && mayBeginRun ? { sessionId } : undefined;
  },
  match(request) {
    const { sessionId, type } = commandOf(request) ?? {};
    if (!sessionId) return undefined;
    sent.note(sessionId, request.json, request.finished);
    // A run goes on after a compaction inside it is stopped.
    const kind = runs.get(sessionId)?.kind ?? 'agent';
    const isStop = type === abortCommands.agent || type === abortCommands[kind];
    return isStop ? { sessionId } : undefined;
  },
});
