import browser from 'webextension-polyfill';

/** A value that this origin's tabs keep for themselves. WXT's storage would add 3 kB to each page. */
export function siteItem<Value>(name: string, fallback: Value, onValue: (value: Value) => void) {
  const key = `${name} ${location.origin}`;
  const { local } = browser.storage;
  const take = (stored: unknown) => onValue((stored as Value | undefined) ?? fallback);
  void local.get(key).then((found) => take(found[key]));
  local.onChanged.addListener((changes) => changes[key] && take(changes[key].newValue));
  return async (value: Value) => {
    // A private window leaves nothing behind.
    if (!browser.extension.inIncognitoContext) await local.set({ [key]: value });
  };
}
