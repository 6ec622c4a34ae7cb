import browser from 'webextension-polyfill';
import { hasCause, ServerError } from '@/lib/model/failure';
import { second } from '@/lib/model/time';
import type { WireRequest } from '@/lib/platform/relay';
import { type RelayMessage, relayPort } from '@/lib/platform/relay';
import type { Route } from '@/lib/watch/http/router';

/** A frozen tab keeps its ports open but runs nothing. */
const wakeMs = 2 * second;
const bodilessStatuses = [204, 205, 304];

function throughTab(tabId: number, request: WireRequest, signal: AbortSignal) {
  signal.throwIfAborted();
  return new Promise<Response>((resolve, reject) => {
    const port = browser.tabs.connect(tabId, { name: relayPort, frameId: 0 });
    const encoder = new TextEncoder();
    let isAwake = false;
    let chunks: ReadableStreamDefaultController<Uint8Array>;

    const disconnect = () => {
      clearTimeout(alarm);
      signal.removeEventListener('abort', abort);
      port.disconnect();
    };
    const fail = (reason: unknown) => {
      disconnect();
      reject(reason);
      chunks.error(reason);
    };
    const abort = () => fail(signal.reason);
    const lose = () => fail(new ServerError({ cause: isAwake ? 'unreachable' : 'needs-tab' }));
    const alarm = setTimeout(lose, wakeMs);
    const body = new ReadableStream<Uint8Array>({
      start(controller) {
        chunks = controller;
      },
      cancel: disconnect,
    });

    signal.addEventListener('abort', abort);
    port.onDisconnect.addListener(() => {
      void browser.runtime.lastError;
      lose();
    });
    port.onMessage.addListener((received) => {
      const message = received as RelayMessage;
      if (message.type === 'awake') {
        // The tab may have gone to another site, which must not see the request.
        if (message.origin !== new URL(request.url).origin) return lose();
        // The request goes only now, so that a tab which thaws later has nothing to send.
        isAwake = true;
        clearTimeout(alarm);
        port.postMessage(request);
      } else if (message.type === 'head') {
        resolve(new Response(bodilessStatuses.includes(message.status) ? null : body, message));
      } else if (message.type === 'chunk') chunks.enqueue(encoder.encode(message.text));
      else {
        disconnect();
        chunks.close();
      }
    });
  });
}

/** Sends through a tab of the server's origin, which has its certificate exception and its login. */
export const relay =
  (tabIds: () => number[]): Route =>
  async (request, signal) => {
    for (const tabId of tabIds()) {
      try {
        return await throughTab(tabId, request, signal);
      } catch (error) {
        if (!hasCause(error, 'needs-tab')) throw error;
      }
    }
    throw new ServerError({ cause: 'needs-tab' });
  };
