import browser, { type Runtime } from 'webextension-polyfill';
import type { ServerView } from '@/lib/model/views';

/** A tab sends its `Presence` on this port, and gets `TabUpdate`s. */
export const tabPort = 'tab';
/** `report` asks for the presence again, changed or not. */
export type TabUpdate = ServerView | 'report' | 'retire';

/** The popup gets every `ServerView` on this port. */
export const overviewPort = 'overview';

interface PortOptions<Update> {
  name: string;
  signal: AbortSignal;
  onOpen?(): void;
  onUpdate(update: Update): void;
  /** The extension was updated or removed, and this script is left over. */
  onOrphaned?(): void;
}

/** A port to the worker that opens again whenever the worker is ended. Returns its `post`. */
export function connectPort<Update>({
  name,
  signal,
  onOpen,
  onUpdate,
  onOrphaned,
}: PortOptions<Update>) {
  let port: Runtime.Port | undefined;

  function open() {
    if (signal.aborted || port) return;
    try {
      port = browser.runtime.connect({ name });
    } catch {
      return onOrphaned?.();
    }
    port.onMessage.addListener((update) => onUpdate(update as Update));
    port.onDisconnect.addListener(() => {
      void browser.runtime.lastError;
      port = undefined;
      setTimeout(open, 100);
    });
    onOpen?.();
  }
  function close() {
    port?.disconnect();
    port = undefined;
  }

  signal.addEventListener('abort', close);
  // A page in the back-forward cache loses its ports and is not told. A refresh may only mimic that.
  addEventListener('pagehide', ({ isTrusted }) => isTrusted && close(), { signal });
  addEventListener('pageshow', open, { signal });
  queueMicrotask(open);
  return (message: unknown) => port?.postMessage(message);
}
