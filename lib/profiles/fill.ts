import { msg } from '@/lib/model/message';
import { profileError } from './errors';

/** What `{{name}}` can stand for: the session's id, and what earlier responses held. */
export type Values = Record<string, string | number>;

const placeholder = /\{\{(\w+)(:number)?\}\}/g;
const onePlaceholder = new RegExp(`^${placeholder.source}$`);

export const namesIn = (template: string) =>
  [...template.matchAll(placeholder)].flatMap(([, name]) => name ?? []);
export const withoutPlaceholders = (template: string) => template.replace(placeholder, '');
export const withWildcards = (template: string) => template.replace(placeholder, '*');
export const isOnePlaceholder = (value: string) => onePlaceholder.test(value);

/** Every string in a body, with its field. */
export function stringsIn(value: unknown, field: string): [field: string, value: string][] {
  if (typeof value === 'string') return [[field, value]];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => stringsIn(inner, `${field}.${key}`));
}

function lookUp(values: Values, name: string, asNumber: string | undefined) {
  const value = Object.hasOwn(values, name) ? values[name] : undefined;
  if (value === undefined) throw profileError(msg('profile_trouble_no_value', `{{${name}}}`));
  if (!asNumber) return value;
  if (/^\d+$/.test(`${value}`) && Number.isSafeInteger(Number(value))) return Number(value);
  throw profileError(msg('profile_trouble_bad_value', `{{${name}:number}}`, value));
}

export const fillPath = (path: string, values: Values) =>
  path.replace(placeholder, (whole, name, asNumber) => {
    const value = `${lookUp(values, name, asNumber)}`;
    // No encoding stops a browser from taking these for a step up or across the path.
    if (/^\.{0,2}$/.test(value)) throw profileError(msg('profile_trouble_bad_value', whole, value));
    return encodeURIComponent(value.toWellFormed());
  });

/** Every character is escaped, so that a value can't close the quotes that it stands in. */
export const fillQuery = (query: string, values: Values) =>
  query.replace(placeholder, (_whole, name, asNumber) => {
    const value = `${lookUp(values, name, asNumber)}`;
    const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    return asNumber ? value : value.toWellFormed().replace(/./gs, escaped);
  });

/** Only a whole string is replaced, so that a value never becomes part of a query or a command. */
export function fillBody(body: unknown, values: Values): unknown {
  if (body === undefined) return undefined;
  return JSON.parse(JSON.stringify(body), (_key, value) => {
    const [, name, asNumber] = (typeof value === 'string' && value.match(onePlaceholder)) || [];
    return name ? lookUp(values, name, asNumber) : value;
  });
}
