import type { LentHeaders } from '@/lib/model/presence';

const blank = '…';
/** A transcript may still quote a token that has since been replaced. */
const mostKept = 20;

/** Such a header says where the user works. Responses hold its value as an id, which must stay whole. */
const identifierHeader =
  /\b((?<!session-)id|team|tenant|(work)?space|org(ani[sz]ation)?|project|account)$/i;

/** Removing a short word or number from every response would break the app's own words and ids. */
const isDistinctive = (secret: string) =>
  secret.length >= 10 || (secret.length >= 6 && !/^([a-z]+|\d+)$/i.test(secret));

const hex = (code: number, digits: number) => code.toString(16).padStart(digits, '0');

/** A pattern for one punctuation mark, as it is or as URLs, forms, JSON and HTML escape it. */
function spellingsOf(mark: string) {
  const code = mark.charCodeAt(0);
  const bytes = [...new TextEncoder().encode(mark)];
  const spellings = [
    `\\\\{0,7}\\u${hex(code, 4)}`,
    `\\\\{1,4}u${hex(code, 4)}`,
    bytes.map((byte) => `%(?:25)?${hex(byte, 2)}`).join(''),
    `&(?:#0*${code}|#x0*${hex(code, 1)}|amp|quot|apos|lt|gt);`,
    ...('+ '.includes(mark) ? ['[+ ]'] : []),
  ];
  return `(?:${spellings.join('|')})`;
}

const escaped = (text: string) => text.replace(/[^a-z\d]/gi, spellingsOf);

/** Base64 spells a text in three ways, by its offset. Only digits that depend on it alone are kept. */
const inBase64 = (secret: string) =>
  [0, 1, 2].flatMap((offset) => {
    const [start, end] = [(offset * 4) / 3, ((offset + secret.length) * 4) / 3];
    const digits = btoa(' '.repeat(offset) + secret).slice(Math.ceil(start), Math.floor(end));
    return [digits, digits.replaceAll('+', '-').replaceAll('/', '_')];
  });

/** What is secret in a header's value: not `Bearer `, a leading `token=`, quotes or padding. */
const secretIn = (value: string) =>
  value.replace(/^([a-z-]+ )?((api_?)?(token|key)[=:])?"?|["=]+$/gi, '');

/** The password of a Basic login, read as Latin-1 and as UTF-8: pages encode it either way. */
function passwordsIn(value: string) {
  const [, login = ''] = /^basic ((?:[a-z\d+/]{4})*(?:[a-z\d+/]{2,3})?)=*$/i.exec(value) ?? [];
  const [, password = ''] = /:(.+)/s.exec(atob(login)) ?? [];
  return [password, new TextDecoder().decode(Uint8Array.from(password, (it) => it.charCodeAt(0)))];
}

/** Patterns for the ways in which a server may quote a header, of those secrets that `counts`. */
function patternsOf(value: string, counts: (secret: string) => boolean) {
  const forms = (text: string) => (isDistinctive(text) ? [text, ...inBase64(text)] : [text]);
  return [
    ...[secretIn(value)].filter(counts).flatMap(forms).map(escaped),
    // A person may have named a project's folder so too, and requests need its path.
    ...passwordsIn(value)
      .filter(counts)
      .map((password) => `(?<![/\\\\])${escaped(password)}`),
  ];
}

const anyOf = (patterns: string[]) =>
  patterns.length > 0 ? new RegExp([...new Set(patterns)].join('|'), 'gi') : undefined;

/** JSON is changed only inside its strings and keys, so that it stays JSON. */
function remove(pattern: RegExp | undefined, text: string) {
  // JSON may escape even a letter.
  if (!pattern || (text.search(pattern) < 0 && !text.includes('\\u00'))) return text;
  const clean = (part: string) => part.replace(pattern, blank);
  try {
    return JSON.stringify(JSON.parse(text), (_key, value) => {
      if (typeof value === 'string') return clean(value);
      if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([key, it]) => [clean(key), it]));
    });
  } catch {
    return clean(text);
  }
}

/** The credentials that a server's pages have lent, to be taken out of all that the server says. */
export class Secrets {
  /** Each value, with the name of its header. */
  private readonly lent = new Map<string, string>();
  private inData?: RegExp;
  private inErrors?: RegExp;

  add(headers: LentHeaders) {
    const hasNew = Object.values(headers).some((value) => !this.lent.has(value));
    // The oldest are forgotten first, so those still in use go to the end.
    for (const [name, value] of Object.entries(headers)) {
      this.lent.delete(value);
      this.lent.set(value, name);
    }
    if (!hasNew) return;
    for (const old of [...this.lent.keys()].slice(0, -mostKept)) this.lent.delete(old);

    // Longest first, as one may begin with another.
    const all = [...this.lent].sort(([a], [b]) => b.length - a.length);
    const credentials = all.filter(([, name]) => !identifierHeader.test(name));
    this.inData = anyOf(credentials.flatMap(([value]) => patternsOf(value, isDistinctive)));
    this.inErrors = anyOf(all.flatMap(([value]) => patternsOf(value, Boolean)));
  }

  /** For a response, an event or a socket's message. */
  removeFromData(text: string) {
    return remove(this.inData, text);
  }

  /** No later request depends on an error's words, so even a short or plain value is removed. */
  removeFromError(text: string) {
    return remove(this.inErrors, text);
  }
}
