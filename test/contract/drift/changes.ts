const isObject = (value) => typeof value === 'object' && value !== null;

/** An id is data, even as a key: a session that a map leaves out is no change of format. */
const isId = (text, ids) =>
  ids.includes(text) || /^(\d+|[a-z]+_[\da-zA-Z]{16,}|[\w-]*[\da-f]{8}-[\da-f-]{27})$/.test(text);

const edits = {
  remove(parent, key) {
    delete parent[key];
  },
  rename(parent, key) {
    parent[`${key}Renamed`] = parent[key];
    delete parent[key];
  },
};

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Calls `visit` for each object in a value, with a path in which all of a list's items are one. */
function walk(value, ids, visit, path = '$') {
  if (!isObject(value)) return;
  const entries = Object.entries(value);
  if (!Array.isArray(value)) visit(value, path);
  for (const [key, child] of entries) {
    walk(child, ids, visit, isId(key, ids) ? `${path}[*]` : `${path}.${key}`);
  }
}

function sourceOf({ method, url }, ids, event) {
  if (event) return `event ${event.type ?? Object.values(event).find((it) => it?.type)?.type}`;
  const parts = new URL(url).pathname.split('/');
  return `${method} ${parts.map((part) => (isId(part, ids) ? '*' : part)).join('/')}`;
}

/**
 * Each way in which a release could change one field of a recording, wherever that field occurs.
 * A change has a `name` such as `remove GET /session/* $.title`, and `apply(message)` gives the new
 * text of an answer or an event.
 */
export function changesOf({ exchanges, ids }) {
  const sources = new Map();
  const fields = new Map();
  const objects = new Map();
  const maps = new Set();

  for (const exchange of exchanges.filter(({ status }) => status < 300)) {
    for (const message of exchange.events ?? [exchange]) {
      const value = parse(message.text);
      const source = sourceOf(exchange.request, ids, exchange.events && value);
      sources.set(message, source);
      walk(value, ids, (object, path) => {
        objects.set(`${source} ${path}`, { source, path });
        for (const key of Object.keys(object)) {
          if (isId(key, ids)) maps.add(`${source} ${path}`);
          else fields.set(`${source} ${path}.${key}`, { source, path, key });
        }
      });
    }
  }

  const change = (name, place, edit) => ({
    name,
    ...place,
    apply(message) {
      if (sources.get(message) !== place.source) return message.text;
      const value = parse(message.text);
      walk(value, ids, (object, path) => path === place.path && edit(object));
      return JSON.stringify(value) ?? message.text;
    },
  });
  const toFields = [...fields].flatMap(([name, field]) =>
    Object.entries(edits).map(([kind, edit]) =>
      change(`${kind} ${name}`, field, (object) => field.key in object && edit(object, field.key)),
    ),
  );
  // An object that was only ever seen empty may well be a map.
  const hasFields = new Set([...fields.values()].map(({ source, path }) => `${source} ${path}`));
  const additions = [...objects]
    .filter(([name]) => hasFields.has(name) && !maps.has(name))
    .map(([name, place]) =>
      change(`add ${name}`, place, (object) => Object.assign(object, { addedLater: { n: [1] } })),
    );
  return [...toFields, ...additions];
}
