import browser, { type WebRequest } from 'webextension-polyfill';
import { patternOf } from '@/lib/model/origins';
import type { PageRequest } from '@/lib/watch/backend';

function jsonOf({ requestBody }: WebRequest.OnBeforeRequestDetailsType): unknown {
  try {
    // A large body comes in parts, which may split a character.
    const decoder = new TextDecoder();
    const parts = requestBody?.raw?.map(({ bytes }) =>
      decoder.decode(bytes as ArrayBuffer, { stream: true }),
    );
    return JSON.parse(parts?.join('') ?? '');
  } catch {
    return undefined;
  }
}

/** Tells of each request that a page sends to `paths` on `origin`. It can't change or delay one. */
export function onPageRequest(
  { origin, paths }: { origin: string; paths: string[] },
  listener: (request: PageRequest, details: { tabId: number; timeStamp: number }) => void,
  signal: AbortSignal,
) {
  if (paths.length === 0 || signal.aborted) return;
  const { onBeforeRequest, onCompleted, onErrorOccurred } = browser.webRequest;
  const filter: WebRequest.RequestFilter = {
    urls: paths.map((path) => patternOf(origin, path)),
    types: ['xmlhttprequest'],
  };
  const open = new Map<string, () => void>();

  const begin = (details: WebRequest.OnBeforeRequestDetailsType) => {
    const url = new URL(details.url);
    // A pattern covers every port. Firefox reports a request twice if the page has a service worker.
    if (url.origin !== origin || details.tabId < 0 || open.has(details.requestId)) return;
    const { promise: finished, resolve } = Promise.withResolvers<void>();
    open.set(details.requestId, resolve);
    const { tabId, method, requestBody } = details;
    const hasBody = Boolean(requestBody?.formData ?? requestBody?.raw?.length);
    listener({ tabId, method, url, json: jsonOf(details), hasBody, finished }, details);
  };
  const end = ({ requestId }: { requestId: string }) => {
    open.get(requestId)?.();
    open.delete(requestId);
  };

  onBeforeRequest.addListener(begin, filter, ['requestBody']);
  onCompleted.addListener(end, filter);
  onErrorOccurred.addListener(end, filter);
  signal.addEventListener('abort', () => {
    onBeforeRequest.removeListener(begin);
    onCompleted.removeListener(end);
    onErrorOccurred.removeListener(end);
  });
}
