import { readFileSync } from 'node:fs';

/** As the first release reads it. It must open in every later one. */
export const released = readFileSync(new URL('profile-v1.json', import.meta.url), 'utf8');

/** The released profile, with each dotted field set, or removed by `undefined`. */
export function edited(changes = {}) {
  const profile = JSON.parse(released);
  for (const [field, value] of Object.entries(changes)) {
    const keys = field.split('.');
    const last = keys.pop();
    keys.reduce((owner, key) => owner[key], profile)[last] = value;
  }
  return JSON.stringify(profile);
}
