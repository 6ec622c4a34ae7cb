import { type Message, msg } from '@/lib/model/message';
import { type Actor, withSubagents } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Step } from '@/lib/watch/actions/plan';
import type { Client } from '../client';
import type { Cache } from '../watch/cache';

export const deadlineMs = 5 * second;
export const verifyMs = 3 * second;

/** These have no process. OpenCode ends a command itself, and abandons any other tool. */
const withoutProcess = ['subagent', 'question'];

/** It answers before the session has settled, so only the reads after it count. */
export const interruptStep = (client: Client, id: string, label: Message): Step => ({
  id: 'interrupt',
  label,
  deadlineMs,
  verifyMs,
  run: (signal) => client.interrupt(id, signal),
});

export const hasLeft = (cache: Cache, ids: string[]) => ids.every((id) => !cache.active.has(id));

export function abandonedRemarks(actor: Actor) {
  const tools = withSubagents(actor).flatMap(({ calls }) => calls.map(({ tool }) => tool));
  const isAbandoned = (tool: string) => tool !== 'shell' && !withoutProcess.includes(tool);
  if (tools.some(isAbandoned)) return [msg('remark_process')];
  return tools.includes('shell') ? [msg('opencode_detached')] : [];
}
