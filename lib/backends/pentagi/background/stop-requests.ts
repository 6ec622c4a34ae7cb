import * as v from 'valibot';
import { second } from '@/lib/model/time';
import type { StopRequests } from '@/lib/watch/backend';
import { assistantActorId, automationId } from '../details';

const id = v.pipe(v.union([v.string(), v.number()]), v.transform(Number), v.integer());
const mutation = v.object({
  query: v.pipe(v.string(), v.regex(/\b(stopFlow|stopAssistant)\s*\(/)),
  variables: v.object({ flowId: id, assistantId: v.optional(id) }),
});

const input = v.object({
  query: v.pipe(v.string(), v.regex(/\b(putUserInput|callAssistant)\s*\(/)),
  variables: v.object({ flowId: id }),
});

export const stopRequests: StopRequests = {
  // Most take milliseconds. This is twice what the server itself allows an assistant.
  graceMs: 10 * second,
  prompted({ json }) {
    const { success, output } = v.safeParse(input, json);
    return success ? String(output.variables.flowId) : undefined;
  },
  match({ json }) {
    const { success, output } = v.safeParse(mutation, json);
    if (!success) return undefined;
    const { flowId, assistantId } = output.variables;
    const actorId = assistantId === undefined ? automationId : assistantActorId(assistantId);
    return { sessionId: String(flowId), actorId };
  },
};
