import parseQuery from 'jsonpath-rfc9535/parser';
import { type Message, msg } from '@/lib/model/message';
import { fillQuery, isOnePlaceholder, namesIn, stringsIn, withoutPlaceholders } from './fill';
import { isPlainPath } from './headers';
import { splitAtId } from './json-path';
import type { Profile, Request, StatusRequest } from './schema';

function* checkNames(field: string, template: string, known: Set<string>) {
  for (const name of namesIn(template)) {
    const choices = [...known].map((one) => `{{${one}}}`).join(', ');
    if (known.size === 0) yield msg('profile_advice_no_placeholder', field);
    else if (!known.has(name))
      yield msg('profile_advice_placeholder', field, `{{${name}}}`, choices);
  }
}

function* checkRequest(field: string, { method, path, body }: Request, known: Set<string>) {
  // Browsers read a backslash as a slash, and drop tabs and line breaks: each could begin a host.
  if (!/^\/(?!\/)[^\\\s\p{Cc}#]*$/u.test(path)) yield msg('profile_advice_path', `${field}.path`);
  if (/[{}]/.test(withoutPlaceholders(path))) yield msg('profile_advice_braces', `${field}.path`);
  yield* checkNames(`${field}.path`, path, known);

  if (body !== undefined && method === 'GET') yield msg('profile_advice_body', `${field}.body`);
  for (const [inner, value] of stringsIn(body, `${field}.body`)) {
    if (isOnePlaceholder(value)) yield* checkNames(inner, value, known);
    else if (namesIn(value).length > 0) yield msg('profile_advice_whole', inner);
    else if (/^\{id\}$|\{\{/.test(value)) yield msg('profile_advice_braces', inner);
  }
}

function* checkQuery(field: string, query: string, known: Set<string>) {
  yield* checkNames(field, query, known);
  if (withoutPlaceholders(query).includes('{id}')) yield msg('profile_advice_braces', field);
  try {
    parseQuery(fillQuery(query, Object.fromEntries(namesIn(query).map((name) => [name, '1']))));
  } catch {
    yield msg('profile_advice_query', field, '$.session.state', "$['{{id}}'].state");
  }
}

function* checkReads(field: string, request: StatusRequest, known: Set<string>) {
  const { read = {}, keep = {}, turns } = request;
  for (const [inner, query] of stringsIn({ read, keep, turns }, field)) {
    yield* checkQuery(inner, query, known);
  }
  for (const name of Object.keys(keep)) {
    if (known.has(name) || name === 'run')
      yield msg('profile_advice_taken', `${field}.keep.${name}`);
    known.add(name);
  }
  if (read.run) known.add('run');
}

function* checkState({ status, states }: Profile): Generator<Message> {
  const [first, second] = [...status.entries()].filter(([, { read }]) => read?.state);
  if (!first) return yield msg('profile_advice_no_state', 'status[0].read.state', '$.state');
  const [index, { once, read }] = first;
  if (second) yield msg('profile_advice_one_state', `status[${second[0]}].read.state`);
  if (once) yield msg('profile_advice_once', `status[${index}].once`);
  if (states.unlisted && !splitAtId(read?.state ?? '')) {
    yield msg('profile_advice_unlisted', 'states.unlisted', "$[?@.id=='{{id}}'].state");
  }
}

function* checkTurns({ status }: Profile) {
  const [first, second] = [...status.entries()].filter(([, { turns }]) => turns);
  if (first?.[1].once) yield msg('profile_advice_turns_once', `status[${first[0]}].once`);
  if (second) yield msg('profile_advice_one_turns', `status[${second[0]}].turns`);
}

/** A browser sets these itself, or drops them without a word. */
const reservedHeader =
  /^(cookie|host|origin|referer|date|connection|content-.*|accept-(charset|encoding)|sec-.*|proxy-.*)$/i;

function* checkHeaders({ headers = {} }: Profile) {
  const seen = new Set<string>();
  for (const [name, { pick, prefix = '' }] of Object.entries(headers)) {
    const field = `headers.${name}`;
    if (!/^[\w-]+$/.test(name) || reservedHeader.test(name))
      yield msg('profile_advice_header', field);
    if (seen.has(name.toLowerCase())) yield msg('profile_advice_taken', field);
    seen.add(name.toLowerCase());
    if (!/^[ -~]*$/.test(prefix) || /^(bearer|basic|token)$/i.test(prefix))
      yield msg('profile_advice_prefix', `${field}.prefix`);
    if (pick && !isPlainPath(pick))
      yield msg('profile_advice_pick', `${field}.pick`, '$.keys[0].value');
  }
}

/** What a schema can't say: paths stay on the origin, and a value is read before it is used. */
export function* checkRequests(profile: Profile): Generator<Message> {
  const known = new Set(['id']);
  for (const [index, request] of profile.status.entries()) {
    yield* checkRequest(`status[${index}]`, request, known);
    yield* checkReads(`status[${index}]`, request, known);
  }
  for (const [index, request] of profile.stop.entries()) {
    yield* checkRequest(`stop[${index}]`, request, known);
  }
  const { list, appStop } = profile;
  if (appStop) yield* checkRequest('appStop', appStop, known);
  if (list) {
    yield* checkRequest('list', list, new Set());
    yield* checkQuery('list.ids', list.ids, new Set());
  }
  yield* checkHeaders(profile);
  yield* checkState(profile);
  yield* checkTurns(profile);
}
