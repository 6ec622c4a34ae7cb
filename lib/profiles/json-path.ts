import { type JsonValue, query } from 'jsonpath-rfc9535';
import { fillQuery, type Values } from './fill';

/** All that a JSONPath matches in a response. */
export const find = (response: unknown, path: string, values: Values): unknown[] =>
  response === undefined ? [] : query(response as JsonValue, fillQuery(path, values));

/** Cuts a JSONPath at the brackets that pick the session out of a list or a map. */
export function splitAtId(path: string) {
  const parts = /^(.*)\[(\s*\?)?[^[\]]*\{\{id(?::number)?\}\}[^[\]]*\](.*)$/.exec(path);
  return parts && { list: parts[1] ?? '$', isFilter: !!parts[2], inEntry: parts[3] ?? '' };
}

/**
 * Whether a response with no state for a session is nonetheless a list of sessions. Without this,
 * any error or nonsense would read as "not listed, so idle".
 */
export function isListOfSessions(response: unknown, statePath: string, values: Values) {
  const parts = splitAtId(statePath);
  const [list] = parts ? find(response, parts.list, values) : [];
  if (!parts || typeof list !== 'object' || list === null) return false;
  if (Array.isArray(list) && !parts.isFilter) return false;
  return Object.values(list).every((entry) => find(entry, `$${parts.inEntry}`, values).length > 0);
}

/** Epoch seconds or milliseconds, or an ISO date with a zone. Smaller numbers are counters. */
export function timeIn(value: unknown) {
  const number = typeof value === 'string' && /^[\d.]+$/.test(value) ? Number(value) : value;
  if (typeof number === 'number') {
    if (number >= 1e9 && number < 1e10) return number * 1000;
    return number >= 1e12 && number < 1e13 ? number : undefined;
  }
  const isDate =
    typeof value === 'string' && /^\d{4}-\d\d-\d\d[T ].+(Z|[+-]\d\d:?\d\d)$/.test(value);
  return (isDate && Date.parse(value)) || undefined;
}
