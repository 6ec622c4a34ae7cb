import { computed, effect } from '@preact/signals';
import { delay, second } from '@/lib/model/time';
import { commandsFor } from '@/lib/platform/commands';
import { appendToDraft, draftHas, findDraftField, textOf } from './draft';
import { keepOverReload } from './keep-draft';
import type { PageState } from './page-state';

/** Well within the life of a claim, which each try renews. */
const retryMs = 2 * second;
/** An app that refuses the text has put its own draft back by then. */
const renderMs = 100;
/** Without such a pause, the prompts would land in mid-sentence, or just before an Enter. */
const typingPauseMs = 3 * second;

/**
 * Puts the prompts that a stop took off the queue into the composer, after the draft. The worker
 * keeps them until they are seen there, or until the user dismisses them as text.
 */
export function handBack(state: PageState, lifetime: AbortSignal) {
  /** By session: in the composer, but not yet confirmed. The user may have sent them since. */
  const placed = new Map<string, string[]>();
  /** A field that changed the text would get a second copy from a second try. */
  const refusing = new WeakSet<HTMLElement>();

  let typedAt = 0;
  addEventListener('beforeinput', () => (typedAt = Date.now()), {
    capture: true,
    signal: lifetime,
  });
  /** What was typed before the stop is no reason to wait. */
  const isTyping = () =>
    typedAt > Math.max(Date.now() - typingPauseMs, state.session.peek()?.receipt?.startedAt ?? 0);

  /** Prompts that were added to a `!` command would be run by the shell. */
  const isCommand = (field: HTMLElement) =>
    state.page.isDraftCommand?.() || textOf(field).startsWith('!');

  async function place(sessionId: string, prompts: string[]) {
    const field = state.page.sessionId() === sessionId && findDraftField(state.page);
    if (!field || refusing.has(field) || isCommand(field)) return false;
    // They would be discarded with the edit.
    if (state.page.isEditingQueue?.()) return false;
    const text = prompts.join('\n\n');
    appendToDraft(field, text);
    await delay(renderMs);
    const isPlaced = field.isConnected && draftHas(field, text);
    if (isPlaced) keepOverReload(sessionId, field);
    else refusing.add(field);
    return isPlaced;
  }

  async function deliver(key: string, id: string, signal: AbortSignal) {
    const commands = commandsFor({ key }, { id });
    const prompts = placed.get(id) ?? (await commands.claimPrompts());
    if (signal.aborted) return;
    const isPlaced = placed.has(id) || (prompts.length > 0 && (await place(id, prompts)));
    if (!signal.aborted) state.unplacedPrompts.value = isPlaced ? [] : prompts;
    if (!isPlaced) return;
    placed.set(id, prompts);
    await commands.confirmPrompts(prompts);
    placed.delete(id);
  }

  async function keepTrying(key: string, id: string, signal: AbortSignal) {
    while (!signal.aborted) {
      if (isTyping()) {
        await delay(renderMs);
        continue;
      }
      // The worker may be restarting. Nothing is lost, and the next try reaches it.
      await deliver(key, id, signal).catch(() => {});
      await delay(retryMs);
    }
  }

  const dueSessionId = computed(() => {
    const { value: session } = state.session;
    const isDue = session?.hasPromptsToHandBack && !session.journal && state.isVisible.value;
    return isDue ? session.id : undefined;
  });

  return effect(() => {
    const { value: id } = dueSessionId;
    const key = state.server.peek()?.key;
    if (id === undefined || key === undefined) return;
    const tries = new AbortController();
    void keepTrying(key, id, tries.signal);
    return () => {
      tries.abort();
      state.unplacedPrompts.value = [];
      const session = state.session.peek();
      if (session?.id === id && !session.hasPromptsToHandBack) placed.delete(id);
    };
  });
}
