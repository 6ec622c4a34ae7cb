import { effect } from '@preact/signals';
import { commandsFor } from '@/lib/platform/commands';
import type { PageState } from './page-state';

function appendToDraft(field: HTMLTextAreaElement, prompts: string[]) {
  field.value = [field.value, ...prompts].filter((part) => part.trim() !== '').join('\n\n');
  field.dispatchEvent(new Event('input', { bubbles: true }));
}

/** Puts the prompts that a stop took off the queue into the composer, after the draft. */
export function handBack(state: PageState) {
  let isTaking = false;

  return effect(() => {
    state.looks.value;
    const { value: server } = state.server;
    const { value: session } = state.session;
    if (!server || !session?.hasPromptsToHandBack || session.journal) return;
    if (isTaking || document.hidden || state.page.draftField?.() === null) return;

    isTaking = true;
    commandsFor(server, session)
      .claimPrompts()
      .then((prompts) => {
        const field = state.page.sessionId() === session.id && state.page.draftField?.();
        if (!(field instanceof HTMLTextAreaElement))
          state.unplacedPrompts.value = [...state.unplacedPrompts.value, ...prompts];
        else if (prompts.length > 0) appendToDraft(field, prompts);
        return commandsFor(server, session).confirmPrompts(prompts);
      })
      .finally(() => {
        isTaking = false;
      });
  });
}
