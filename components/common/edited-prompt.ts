import { signal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import { sendWithRetry } from '@/lib/platform/commands';
import type { SessionRef } from '@/lib/platform/messages';

const edits = signal<Record<string, string>>({});

/**
 * The user's edit of an offer's Continue prompt, and a way to change it. The worker keeps it, so it
 * outlives a reload, and is the same in the popup and the tab.
 */
export function useEditedPrompt(session: SessionRef, offerId = '') {
  const key = `${session.server} ${session.sessionId} ${offerId}`;
  const show = (text: string) => {
    edits.value = { ...edits.value, [key]: text };
  };
  async function load() {
    const before = edits.peek()[key];
    const text = await sendWithRetry('getEditedPrompt', { session, offerId });
    // What was typed meanwhile is newer.
    if (typeof text === 'string' && edits.peek()[key] === before) show(text);
  }
  useEffect(() => {
    if (!offerId) return;
    void load();
    addEventListener('focus', load);
    return () => removeEventListener('focus', load);
  }, [key]);

  function edit(text: string) {
    show(text);
    void sendWithRetry('setEditedPrompt', { session, offerId, text });
  }
  return [edits.value[key], edit] as const;
}
