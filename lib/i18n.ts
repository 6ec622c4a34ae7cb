import browser from 'webextension-polyfill';
import type { State } from './session/states';
import type { Text } from './text';

export const t = (key: MessageKey, ...args: (string | number)[]) =>
  browser.i18n.getMessage(key, args.map(String));

/** A plain string is somebody else's words, and is shown as it is. */
export const say = (words: Text | string) =>
  typeof words === 'string' ? words : t(words.key, ...words.args);

type Snake<Name> = Name extends `${infer Head}-${infer Tail}` ? `${Head}_${Snake<Tail>}` : Name;

/** Message keys can't hold hyphens. */
export const snake = <Name extends string>(name: Name) => name.replaceAll('-', '_') as Snake<Name>;

export const stateName = (state: State) => t(`state_${snake(state)}`);
