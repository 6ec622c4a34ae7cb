import { second } from '@/lib/model/time';
import { type Values, withWildcards } from '@/lib/profiles/fill';
import type { Profile, Request } from '@/lib/profiles/schema';
import type { PageRequest } from '@/lib/watch/backend';
import { fillRequest } from './status';

// Tells when the app's own page sends one of the profile's stop requests.

/** A `stopButton` may send something else than the profile does, so it gets no less than this. */
const leastWaitS = 3;

type Sent = Pick<PageRequest, 'method' | 'url' | 'json' | 'hasBody'>;

export const stopPathsOf = ({ stop, appStop, origin }: Profile) =>
  [...stop, ...(appStop ? [appStop] : [])].map(({ path }) =>
    `${new URL(withWildcards(path), origin).pathname}*`.replace(/\*+/g, '*'),
  );

/** A second more, since a stop may take all of its `waitS`. */
export const graceMsOf = ({ stop }: Profile) =>
  (Math.max(leastWaitS, ...stop.map(({ waitS }) => waitS)) + 1) * second;

/** Those that can be filled in: one that lacks a value can't have been sent. */
function asSent({ origin }: Profile, requests: Request[], values: Values): Sent[] {
  return requests.flatMap((request) => {
    try {
      const { method, path, json } = fillRequest(request, values);
      return { method, url: new URL(path, origin), json, hasBody: json !== undefined };
    } catch {
      return [];
    }
  });
}

/** Apps differ in which characters they escape. */
const decodedPath = ({ pathname }: URL) =>
  pathname.replace(/%(?!2F|25)[2-7][\dA-F]/gi, decodeURIComponent);

/** JSON with its keys in order. */
const canonical = (json: unknown) =>
  JSON.stringify(json, (_key, value) =>
    typeof value === 'object' && value && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

/** A body that is not JSON, such as a form, is like no stop's. */
const bodyOf = ({ json, hasBody }: Sent) => canonical(hasBody ? json : {});

/** The query may have more in it, but not the body: a further field may be a prompt. */
const fits = (sent: Sent, stop: Sent) =>
  sent.method === stop.method &&
  decodedPath(sent.url) === decodedPath(stop.url) &&
  [...stop.url.searchParams].every(([name, value]) => sent.url.searchParams.get(name) === value) &&
  bodyOf(sent) === bodyOf(stop);

/** Whether `sent` is the app's stop, or what Force stop would send, for the run that `values` were read from. */
export function isStopRequest(profile: Profile, values: Values, sent: Sent) {
  const statuses = asSent(profile, profile.status, values);
  const own = asSent(profile, profile.appStop ? [profile.appStop] : [], values).map((stop) =>
    stop.hasBody ? stop : { ...stop, json: sent.json, hasBody: sent.hasBody },
  );
  return [...asSent(profile, profile.stop, values), ...own].some(
    (stop) => fits(sent, stop) && !statuses.some((status) => fits(status, stop)),
  );
}
