import { mistakeIn, type PushFormat } from '@/lib/model/push';
import { snake, t } from '@/lib/platform/i18n';
import { requestPush } from '@/lib/storage/push';

/** People often leave the scheme out of an address such as `ntfy.sh/topic`. */
export const typedAddress = (entry: string) =>
  /^[\w-]+(\.[\w-]+)*\.[a-z]{2,}\//i.test(entry.trim()) ? `https://${entry.trim()}` : entry.trim();

/** The likelier format, for where the user has not chosen one. */
export const formatOf = (address: string): PushFormat =>
  /hook|chat\.googleapis/i.test(address) && !/ntfy/i.test(address) ? 'json' : 'ntfy';

export function mistakeText(address: string, format?: PushFormat) {
  const mistake = mistakeIn(address, format);
  return mistake && t(`push_${snake(mistake)}`);
}

/** Resolves to what is wrong, in which case nothing has changed. With no format, it is the heartbeat's. */
export async function savePushAddress(address: string, format?: PushFormat) {
  const mistake = mistakeText(address, format);
  if (mistake) return mistake;
  const isAllowed = await requestPush(
    format ? { url: address, format } : { heartbeatUrl: address },
  );
  return isAllowed ? undefined : t('options_not_granted');
}
