import browser from 'webextension-polyfill';
import type { Failure } from '@/lib/model/failure';
import type { Message } from '@/lib/model/message';
import type { State } from '@/lib/model/states';

export type Catalog = Record<string, { message: string }>;

let fallbackCatalog: Catalog | undefined;

export const t = (key: MessageKey, ...args: (string | number)[]) =>
  fallbackCatalog?.[key]?.message.replace(/\$(\d)/g, (_, place) => String(args[place - 1] ?? '')) ??
  browser.i18n.getMessage(key, args.map(String));

/**
 * Chrome loads a page process's messages once. If the page is being left at that moment, as in a
 * redirect, every later page of that process gets empty ones, and has to be sent a copy.
 */
export async function ensureMessages(loadCatalog: () => Promise<Catalog>) {
  if (t('language') === '') fallbackCatalog = await loadCatalog();
}

/** A plain string is somebody else's words, and is shown as it is. */
export const translate = (words: Message | string) =>
  typeof words === 'string' ? words : t(words.key, ...words.args);

type Snake<Name> = Name extends `${infer Head}-${infer Tail}` ? `${Head}_${Snake<Tail>}` : Name;

/** Message keys can't hold hyphens. */
export const snake = <Name extends string>(name: Name) => name.replaceAll('-', '_') as Snake<Name>;

export const stateName = (state: State) => t(`state_${snake(state)}`);

export function failureText({ cause, text, status, field }: Failure) {
  if (text) return translate(text);
  return field ? t('trouble_field', field) : t(`trouble_${snake(cause)}`, status ?? '');
}

/** The server's own words. A validator's are not shown, as `failureText` names the field. */
export const failureDetail = ({ detail, field }: Failure) => (field ? '' : (detail ?? ''));
