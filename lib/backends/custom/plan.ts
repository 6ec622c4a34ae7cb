import type { Session } from '../../session/snapshot';
import { hasStopped, type Order, type Plan } from '../../stop/plan';
import { text } from '../../text';
import { second } from '../../time';
import type { Server } from '../../transport/server';
import { hasCause, troubleOf } from '../../transport/trouble';
import type { Values } from './fill';
import type { Profile } from './format/schema';
import { send } from './send';
import { fillRequest } from './status';

const deadlineMs = 5 * second;

/** Many servers answer a command with plain text, and only the status says whether it worked. */
function forgivePlainText(error: unknown) {
  if (!hasCause(error, 'not-understood') || troubleOf(error).status !== undefined) throw error;
}

export function planFor(
  { stop }: Profile,
  server: Server,
  order: Order,
  { actors: [actor], details: values = {} }: Session<Values>,
): Plan {
  if (order.action !== 'stop') throw new Error(`A profile can't ${order.action}`);
  return {
    steps: stop.map((request, index) => ({
      id: `stop[${index}]`,
      label: text('profile_step', index + 1, stop.length),
      deadlineMs,
      verifyMs: request.waitS * second,
      run: async (signal) =>
        send(server, fillRequest(request, values), signal).catch(forgivePlainText),
    })),
    reached: hasStopped(order),
    remarks(outcome) {
      if (outcome === 'still-running') return [text('profile_still_running')];
      return outcome === 'settled' && actor.calls.length > 0 ? [text('remark_process')] : [];
    },
  };
}
