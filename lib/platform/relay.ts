import { ServerError } from '@/lib/model/failure';

/** A request as JSON, so that it can travel to a tab. */
export interface WireRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** Redirects are never followed: they could lead to another origin. */
export const fetchOptions = ({ method, headers, body }: WireRequest, signal: AbortSignal) =>
  ({
    method,
    headers,
    body,
    signal,
    credentials: 'include',
    redirect: 'manual',
    cache: 'no-store',
  }) satisfies RequestInit;

/** Firefox's `content.fetch` asks as the page; its plain `fetch` asks as the extension. */
declare const content: Pick<typeof globalThis, 'fetch'> | undefined;

/** For a content script. */
export function fetchAsPage(request: WireRequest, signal: AbortSignal) {
  const page =
    typeof content === 'object' && typeof content?.fetch === 'function' ? content : window;
  return page.fetch(request.url, fetchOptions(request, signal));
}

/** One port a request. The tab says `awake`, gets the request, and streams the response back. */
export const relayPort = 'relay';

export type RelayMessage =
  | { type: 'awake'; origin: string }
  | { type: 'head'; status: number; headers: [string, string][] }
  | { type: 'chunk'; text: string }
  | { type: 'end' };

/** The body as it arrives. Leaving the loop early closes the connection. */
export async function* textChunks(response: Response) {
  const reader = response.body?.getReader();
  if (!reader) return;
  const decoder = new TextDecoder();
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      yield decoder.decode(part.value, { stream: true });
    }
  } catch (error) {
    // A body that breaks off throws a TypeError.
    throw error instanceof TypeError ? new ServerError({ cause: 'unreachable' }) : error;
  } finally {
    reader.cancel().catch(() => {});
  }
}
