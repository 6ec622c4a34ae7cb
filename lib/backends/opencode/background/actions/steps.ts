import type { Step } from '@/lib/background/actions/plan';
import { type Message, msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import { windDownMs } from '../snapshot/runs';
import type { Scene } from './scene';

export const deadlineMs = 5 * second;

/** Its answer is `true` whatever happened, so only the readings after it count. */
export const abortStep = ({ client }: Scene, id: string, label: Message): Step => ({
  id: 'abort',
  label,
  deadlineMs,
  verifyMs: windDownMs + second,
  async run(signal) {
    await client.abort(id, signal);
  },
});

/** An abort leaves permissions and questions listed, and their prompts cover the composer. */
export const clearStep = (scene: Scene, id: string): Step => ({
  id: 'clear',
  label: msg('opencode_step_clear'),
  deadlineMs,
  applies: () => scene.runs.leftRequests(id).length > 0,
  async run(signal) {
    for (const request of scene.runs.leftRequests(id)) {
      await scene.client.reject(request.directory, request, signal);
    }
    await scene.reread();
  },
});

export const leftRequestRemarks = ({ runs }: Scene, id: string) =>
  runs.leftRequests(id).length > 0 ? [msg('opencode_request_left')] : [];
