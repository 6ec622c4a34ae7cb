import * as v from 'valibot';
import { type Message, msg } from '@/lib/model/message';
import { typedOrigin } from '@/lib/model/origins';
import { line } from '@/lib/model/sanitize';
import { FileError, parseJsonText } from '@/lib/platform/files';
import { checkRequests } from './check-requests';
import { formatVersion, meanings, type Profile, profileSchema, trimmed } from './schema';

export type Checked =
  { profile: Profile; mistakes?: never } | { profile?: never; mistakes: Message[] };

/** A field as the user would look for it: `stop[0].path`. */
const fieldOf = ({ path = [] as v.IssuePathItem[] }: { path?: v.IssuePathItem[] }) =>
  path
    .map(({ key }) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .slice(1);

function adviceFor(issue: v.BaseIssue<unknown>) {
  const [key, ...detail] = issue.message.split(' ');
  return msg(key as MessageKey, fieldOf(issue), detail.join(' '));
}

function* checkOrigin({ origin }: Profile) {
  const meant = typedOrigin(origin.trim());
  if (!meant) yield msg('advice_origin', 'origin');
  else if (origin.replace(/\/$/, '') !== meant) yield msg('profile_advice_write', 'origin', meant);
}

function* checkSessionUrl({ sessionUrl }: Profile) {
  const isSound = /^\/(?![/\\])[^\s{}]*\{\{id\}\}[^\s{}]*$/.test(sessionUrl);
  if (!isSound) yield msg('profile_advice_session_url', 'sessionUrl');
}

function* checkStates({ states }: Profile) {
  const seen = new Map<unknown, string>();
  for (const meaning of meanings) {
    for (const value of new Set(states[meaning]?.map(trimmed))) {
      const other = seen.get(value);
      if (other) yield msg('profile_advice_twice', `states.${meaning}`, `${value}`, other);
      seen.set(value, `states.${meaning}`);
    }
  }
  if (states.notEmpty) return;
  if (!states.running) yield msg('profile_advice_missing', 'states.running');
  if (!(states.idle || states.finished || states.failed || states.unlisted)) {
    yield msg('profile_advice_no_end', 'states.idle');
  }
}

/** A profile that is safe to run, with its defaults filled in, or else its mistakes by field. */
function checkProfile(value: unknown): Checked {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    return { mistakes: [msg('profile_advice_foreign')] };
  }
  // A newer format's fields would each be called a mistake.
  if ('version' in value && typeof value.version === 'number' && value.version > formatVersion) {
    return { mistakes: [msg('profile_advice_newer', 'version', value.version)] };
  }
  // The schema takes a list for an object with the keys 0, 1 and so on.
  const inBrackets = Object.entries(value).flatMap(([field, it]) =>
    ['headers', 'list', 'appStop'].includes(field) && Array.isArray(it)
      ? msg('advice_object', field)
      : [],
  );
  if (inBrackets.length > 0) return { mistakes: inBrackets };
  const {
    success,
    output: profile,
    issues,
  } = v.safeParse(profileSchema, value, {
    abortPipeEarly: true,
  });
  if (!success) return { mistakes: issues.map(adviceFor) };

  const checks = [checkOrigin, checkSessionUrl, checkRequests, checkStates];
  const mistakes = checks.flatMap((check) => [...check(profile)]);
  if (mistakes.length > 0) return { mistakes };
  const name = line(profile.name, 60);
  return { profile: { ...profile, name, origin: new URL(profile.origin).origin } };
}

/** The same, for JSON text. */
export function checkSource(source: string): Checked {
  try {
    return checkProfile(parseJsonText(source));
  } catch (error) {
    // Anything else is a body nested too deeply to walk.
    return {
      mistakes: [error instanceof FileError ? error.reason : msg('profile_advice_foreign')],
    };
  }
}
