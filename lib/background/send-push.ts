import { clip, type Message, msg } from '@/lib/model/message';
import { mistakeIn, type Push, type PushFormat, requestOfPush, targetOf } from '@/lib/model/push';
import { second, timeout } from '@/lib/model/time';
import type { Delivery } from '@/lib/platform/messages';
import { isGranted } from '@/lib/storage/sites';

const deadlineMs = 15 * second;
const answerLength = 300;

type Request = ReturnType<typeof targetOf> & { body?: string };

/** Only its start, since whatever is at the address may answer without end. */
async function startOf({ body }: Response) {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  const { value = '' } = (await reader?.read().catch(() => undefined)) ?? {};
  void reader?.cancel().catch(() => {});
  return clip(value, answerLength).trim();
}

const refusal = (failure: Message): Delivery => ({ failure, isFinal: true });

/** It never throws, and logs nothing, since an error may quote the address. */
async function deliver(address: string, requestOf: () => Request): Promise<Delivery> {
  if (mistakeIn(address)) return refusal(msg('push_not_an_address'));
  if (!(await isGranted(new URL(address).origin))) return refusal(msg('push_not_allowed'));
  try {
    const { url, headers, body } = requestOf();
    const response = await fetch(url.href, {
      ...{
        method: body === undefined ? 'GET' : 'POST',
        headers,
        body,
        signal: timeout(deadlineMs),
      },
      // It goes to the address that the user typed, and carries none of their logins.
      ...{ redirect: 'manual', credentials: 'omit', cache: 'no-store' },
    });
    const { ok, status } = response;
    if (status < 200 || (status >= 300 && status < 400)) return refusal(msg('push_redirected'));
    const answer = `${status} ${await startOf(response)}`.trim();
    const isFinal = status < 500 && status !== 408 && status !== 429;
    return ok ? { answer } : { answer, failure: msg('push_refused', status), isFinal };
  } catch {
    return { failure: msg('push_unreachable') };
  }
}

export const sendPush = (address: string, format: PushFormat, push: Push) =>
  deliver(address, () => requestOfPush(address, format, push));

export const sendHeartbeat = (address: string) => deliver(address, () => targetOf(address));
