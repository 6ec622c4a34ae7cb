import * as v from 'valibot';
import { type Cause, ServerError } from '@/lib/model/failure';
import { clip } from '@/lib/model/message';
import type { LentHeaders } from '@/lib/model/presence';
import { hour, second } from '@/lib/model/time';
import { textChunks } from '@/lib/platform/relay';
import type { Secrets } from './secrets';

export const maxResponseBytes = 16 * 1024 * 1024;

export async function readCapped(response: Response) {
  const declared = Number(response.headers.get('content-length'));
  let text = '';
  for await (const chunk of textChunks(response)) {
    text += chunk;
    if (Math.max(declared, text.length) > maxResponseBytes) {
      throw new ServerError({ cause: 'too-large' });
    }
  }
  return text;
}

const causes: Record<number, Cause> = { 401: 'signed-out', 403: 'refused', 429: 'rate-limited' };

function retryAfterMs({ headers }: Response) {
  const value = headers.get('retry-after');
  if (!value) return undefined;
  const sentAt = Date.parse(headers.get('date') ?? '') || Date.now();
  const ms = /^\d+$/.test(value) ? Number(value) * second : Date.parse(value) - sentAt;
  return ms > 0 ? Math.min(ms, hour) : undefined;
}

export async function throwIfFailed(response: Response, lent: LentHeaders, secrets: Secrets) {
  if (response.ok) return;
  const { status } = response;
  if (response.type === 'opaqueredirect' || (status >= 300 && status < 400)) {
    throw new ServerError({ cause: 'redirected' });
  }
  const body = secrets.removeFromError(await readCapped(response).catch(() => '')).slice(0, 2000);
  const cause = causes[status] ?? (status >= 500 ? 'server-error' : 'not-understood');
  // A 401 might quote a part of them, such as a token's claims.
  const mayQuote = status === 401 && Object.keys(lent).length > 0;
  const detail = mayQuote || body.trimStart().startsWith('<') ? '' : clip(body, 200);
  throw new ServerError({ cause, status, detail, retryAfterMs: retryAfterMs(response) }, body);
}

/** A field that only adds detail. If it is missing or has changed, the rest is still read. */
export const detail = <Schema extends v.GenericSchema>(schema: Schema) =>
  v.fallback(v.optional(schema), undefined);

/** Checks a value from a server, and names the field that is wrong. */
export function parseResponse<Schema extends v.GenericSchema>(schema: Schema, value: unknown) {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const field = clip(v.getDotPath(issue) ?? 'response', 200);
  const detail = clip(`${field}: ${issue.message}`, 200);
  throw new ServerError({ cause: 'not-understood', field, detail });
}

export function parseJson(text: string): unknown {
  try {
    return text === '' ? undefined : JSON.parse(text);
  } catch {
    throw new ServerError({ cause: 'not-understood', detail: 'not JSON' });
  }
}
