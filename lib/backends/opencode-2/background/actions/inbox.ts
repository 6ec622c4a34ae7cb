import * as v from 'valibot';
import type { StepRecord } from '@/lib/model/action';
import { msg } from '@/lib/model/message';
import { logFailure } from '@/lib/platform/log';
import type { PlanContext, Step } from '@/lib/watch/actions/plan';
import type { Client } from '../client';
import type { InboxItem } from '../schema';
import { deadlineMs } from './steps';

const stepId = 'inbox';
const Tally = v.object({ kept: v.number(), left: v.number(), wasEditing: v.boolean() });

/** The composer can be given only text, so a prompt with anything more stays whole where it is. */
function plainText({ payload }: InboxItem) {
  const { text = '', files, agents, skills, metadata } = payload ?? {};
  const extras = [files, agents, skills, metadata?.attachments, metadata?.comments];
  return text.trim() && !extras.some((list) => list?.length) ? text : undefined;
}

/**
 * Hands the waiting prompts back. It follows the interrupt, which leaves them parked, so none can be
 * delivered meanwhile. Left there, they would all go to the model with the next prompt.
 */
export function inboxStep(context: PlanContext, client: Client, isEditing: () => boolean): Step {
  const id = context.request.sessionId;
  const waiting = async (signal: AbortSignal) =>
    (await client.inbox(id, signal)).filter(({ type }) => type === 'user');
  return {
    id: stepId,
    label: msg('opencode2_step_inbox'),
    deadlineMs,
    roundTrips: 8,
    always: true,
    repeatable: true,
    // If it can't be read, the step runs and fails, so that the receipt says so.
    applies: (signal) =>
      waiting(signal).then(
        ({ length }) => length > 0,
        () => true,
      ),
    async run(signal) {
      const items = await waiting(signal);
      // The page sets the draft aside during an edit, and drops it if that prompt leaves the queue.
      if (isEditing()) return { kept: 0, left: items.length, wasEditing: true };
      const prompts = items.flatMap((item) => {
        const text = plainText(item);
        return text ? { id: item.id, text } : [];
      });
      if (prompts.length > 0) await context.keepPrompts(prompts.map(({ text }) => text));
      for (const prompt of prompts) {
        await client
          .removePrompt(id, prompt.id, signal)
          .catch((error) => logFailure(stepId, error));
      }
      const left = await waiting(signal);
      const stayed = prompts.filter((prompt) => left.some((one) => one.id === prompt.id));
      if (stayed.length > 0) await context.forgetPrompts(stayed.map(({ text }) => text));
      return { kept: prompts.length - stayed.length, left: left.length, wasEditing: false };
    },
  };
}

export function inboxRemarks(steps: StepRecord[]) {
  const record = steps.find(({ id }) => id === stepId);
  if (!record) return [];
  if (!v.is(Tally, record.result)) return [msg('opencode2_prompts_maybe_left')];
  const { kept, left, wasEditing } = record.result;
  if (wasEditing) return [msg('opencode2_prompts_being_edited')];
  return [
    ...(kept === 1 ? [msg('opencode2_prompt_back')] : []),
    ...(kept > 1 ? [msg('opencode2_prompts_back', kept)] : []),
    ...(left > 0 ? [msg('opencode2_prompts_left', left)] : []),
  ];
}
