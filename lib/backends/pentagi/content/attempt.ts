import { signal } from '@preact/signals';
import { onPageChange } from '@/lib/content/on-page-change';
import { messageField, openFlowId, refusedFlowId } from './dom';

/** What the user has tried to send in the open flow. */
export function watchAttempt(lifetime: AbortSignal) {
  /** Kept here because the app empties its box even when the server refuses the message. */
  const typed = signal('');
  const wasRefused = signal(false);
  let flowId = openFlowId();

  const noteTyping = ({ target }: Event) => {
    if (!(target instanceof HTMLTextAreaElement && target.matches(messageField))) return;
    look();
    typed.value = target.value;
  };
  function look() {
    if (flowId !== openFlowId()) {
      flowId = openFlowId();
      typed.value = '';
      wasRefused.value = false;
    }
    if (flowId && refusedFlowId() === flowId) wasRefused.value = true;
  }

  addEventListener('input', noteTyping, { capture: true, signal: lifetime });
  onPageChange(look, lifetime);
  return { typed, wasRefused };
}

export type Attempt = ReturnType<typeof watchAttempt>;
