/** A request as JSON, so that it can travel to a tab. */
export interface WireRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** A way to a server. It rejects with a `ServerError` when it can't get an answer. */
export type Route = (request: WireRequest, signal: AbortSignal) => Promise<Response>;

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
