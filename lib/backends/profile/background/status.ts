import * as v from 'valibot';
import { msg } from '@/lib/model/message';
import type { Turn } from '@/lib/model/turns/turn';
import { profileError } from '@/lib/profiles/errors';
import { fillBody, fillPath, type Values } from '@/lib/profiles/fill';
import { find, isListOfSessions } from '@/lib/profiles/json-path';
import {
  type Fact,
  facts,
  type Meaning,
  meanings,
  type Profile,
  type Request,
  type StatusRequest,
  trimmed,
} from '@/lib/profiles/schema';
import type { FilledRequest } from '@/lib/profiles/trial';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { findTurns } from './turns';

export const fillRequest = ({ method, path, body }: Request, values: Values): FilledRequest => ({
  method,
  path: fillPath(path, values),
  json: fillBody(body, values),
});

/** What a profile's status requests found out about one session. */
export interface Reading {
  meaning: Meaning;
  /** All that each fact's JSONPath matched. */
  found: Partial<Record<Fact, unknown[]>>;
  /** Its question was read by a request that is sent `always`. */
  asksAtRest?: boolean;
  turns?: Turn[];
  values: Values;
  /** In the order of the requests. */
  responses: unknown[];
}

export interface Source {
  send(request: FilledRequest): Promise<unknown>;
  /** The responses of an earlier reading, which stand for the requests that are sent only once. */
  earlier?: unknown[];
  /** At rest too, send what a run needs, to see how the last one has ended. */
  readsEnd?: boolean;
  /** A request that reads only the title, or that end, has failed. Without this, the reading fails. */
  onDetailError?(error: unknown): void;
  onFound?(field: string, matches: unknown[]): void;
}

export const isRunning = (meaning: Meaning) => meaning === 'running' || meaning === 'needsYou';

function meaningOf({ states }: Profile, field: string, state: unknown, id: string) {
  if (states.notEmpty && Array.isArray(state)) return state.length > 0 ? 'running' : 'idle';
  const meaning = meanings.find((name) =>
    states[name]
      ?.map(trimmed)
      .some((value) => (value === '{{id}}' ? `${state}` === id : value === trimmed(state))),
  );
  if (meaning) return meaning;
  const key = states.running ? 'profile_trouble_state' : 'profile_trouble_not_list';
  throw profileError(msg(key, field, JSON.stringify(state)));
}

const readsOnlyTitle = ({ read = {}, keep, turns }: StatusRequest) =>
  !keep && !turns && Object.keys(read).join() === 'title';

/** Sends the status requests in order, as far as the session's state calls for. */
export async function readStatus(profile: Profile, id: string, source: Source): Promise<Reading> {
  const reading: Omit<Reading, 'meaning'> = { found: {}, values: { id }, responses: [] };
  const { found, values, responses } = reading;
  const turnsAt = profile.status.findIndex(({ turns }) => turns);
  const send = async (request: Request) => source.send(fillRequest(request, values));
  let meaning: Meaning | undefined;

  for (const [index, request] of profile.status.entries()) {
    const isForRuns = meaning && !isRunning(meaning) && !request.always;
    if (isForRuns && !(source.readsEnd && index <= turnsAt)) {
      responses.push(undefined);
      continue;
    }
    const known = request.once ? source.earlier?.[index] : undefined;
    const onError = isForRuns || readsOnlyTitle(request) ? source.onDetailError : undefined;
    const response = known ?? (await send(request).catch(onError));
    responses.push(response);
    const look = (field: string, path: string, within = response) => {
      const matches = find(within, path, values);
      source.onFound?.(`status[${index}].${field}`, matches);
      return matches;
    };
    const keep = (name: string, matches: unknown[]) => {
      const value = matches.at(-1);
      if (typeof value === 'string' || typeof value === 'number') values[name] = value;
    };

    const { read = {} } = request;
    for (const fact of facts) if (read[fact]) found[fact] = look(`read.${fact}`, read[fact]);
    for (const [name, path] of Object.entries(request.keep ?? {})) {
      keep(name, look(`keep.${name}`, path));
    }
    keep('run', found.run ?? []);
    if (read.question) reading.asksAtRest = request.always;
    if (request.turns && response !== undefined) {
      reading.turns = findTurns(response, request.turns, (value, field, path) =>
        look(`turns.${field}`, path, value),
      );
    }
    if (!read.state) continue;

    const field = `status[${index}].read.state`;
    if (found.state?.length) meaning = meaningOf(profile, field, found.state.at(-1), id);
    else if (isListOfSessions(response, read.state, values)) meaning = profile.states.unlisted;
    if (!meaning) break;
  }
  if (meaning) return { ...reading, meaning };
  throw profileError(msg('profile_trouble_no_state', `status[${responses.length - 1}].read.state`));
}

/** The ids of the sessions that run, by the profile's `list`. */
export async function readList({ list }: Profile, send: Source['send']) {
  if (!list) return [];
  const matches = find(await send(fillRequest(list, {})), list.ids, {}).flat();
  return matches
    .flatMap((match) => (match instanceof Object ? Object.keys(match) : [match]))
    .filter((id) => typeof id === 'string' || typeof id === 'number')
    .map(String);
}

/** It only reads, whatever its method. The profile says what to expect, so any JSON passes here. */
export const sendStatus = (http: HttpClient, { path, ...options }: FilledRequest) =>
  http.request(path, v.unknown(), { ...options, isSafe: true });
