import browser, { type Runtime } from 'webextension-polyfill';
import {
  fetchAsPage,
  type RelayMessage,
  relayPort,
  textChunks,
  type WireRequest,
} from '@/lib/platform/relay';

async function answer(port: Runtime.Port, request: WireRequest, signal: AbortSignal) {
  if (new URL(request.url).origin !== location.origin) throw new Error('Not this origin');
  const post = (message: RelayMessage) => port.postMessage(message);
  const response = await fetchAsPage(request, signal);

  const headers: [string, string][] = [];
  for (const name of ['content-type', 'content-length', 'date', 'retry-after']) {
    const value = response.headers.get(name);
    if (value !== null) headers.push([name, value]);
  }
  post({
    type: 'head',
    status: response.type === 'opaqueredirect' ? 302 : response.status,
    headers,
  });
  for await (const text of textChunks(response)) post({ type: 'chunk', text });
  post({ type: 'end' });
}

/** The tab's end of the relay. */
export function serveRelay(signal: AbortSignal) {
  const accept = (port: Runtime.Port) => {
    if (port.name !== relayPort || signal.aborted) return;
    const request = new AbortController();
    port.onDisconnect.addListener(() => request.abort());
    port.onMessage.addListener((message) => {
      answer(port, message as WireRequest, request.signal).catch(() => port.disconnect());
    });
    port.postMessage({ type: 'awake', origin: location.origin } satisfies RelayMessage);
  };
  browser.runtime.onConnect.addListener(accept);
}
