import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import * as v from 'valibot';

// Reads a folder of recorded runs. docs/loops.md describes the format.

export class InputError extends Error {}

const optional = (schema) =>
  v.pipe(
    v.nullish(schema),
    v.transform((value) => value ?? undefined),
  );
const [text, number] = [v.optional(optional(v.string())), v.optional(optional(v.number()))];

const Call = v.object({
  tool: v.string(),
  input: v.optional(v.unknown()),
  result: text,
  err: v.nullish(v.union([v.boolean(), v.number()])),
  limitMs: number,
  ...{ t0: number, t1: number },
});
const Step = v.object({
  calls: v.nullish(v.array(Call), []),
  ...{ text, think: text, stop: text, error: v.optional(v.unknown()), tokens: number },
  ...{ t0: number, tf: number, t1: number },
});
const Run = v.object({
  id: v.string(),
  noText: v.optional(v.unknown()),
  timed: v.nullish(v.union([v.boolean(), v.number()])),
  app: text,
  steps: v.array(Step),
});
const Labels = v.object({
  runs: v.record(v.string(), v.array(v.object({ truth: v.string(), from: number, to: number }))),
});

function parse(schema, json, place) {
  try {
    return v.parse(schema, JSON.parse(json.trim()));
  } catch (error) {
    if (error instanceof SyntaxError)
      throw new InputError(`${place} is not one whole JSON object: ${error.message}`);
    const field = v.isValiError(error) && v.getDotPath(error.issues[0]);
    throw new InputError(`${place}: ${field ? `${field}: ` : ''}${error.message}`);
  }
}

async function* linesOf(path) {
  const file = createReadStream(path);
  const input = /\.gz$/i.test(path) ? pipeline(file, createGunzip(), () => {}) : file;
  try {
    yield* createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
  } catch (error) {
    throw new InputError(`${path} can't be read: ${error.message}`);
  }
}

function filesIn(folder) {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${folder} is not a folder.`);
  }
  const names = readdirSync(folder).filter((name) => /^[^.].*\.jsonl(\.gz)?$/i.test(name));
  if (names.length === 0) throw new InputError(`${folder} has no .jsonl or .jsonl.gz files.`);
  return names.sort().map((name) => join(folder, name));
}

/** One at a time, so a folder of any size fits in memory. */
export async function* runsIn(folder) {
  for (const path of filesIn(folder)) {
    let number = 0;
    for await (const line of linesOf(path)) {
      number++;
      if (line.includes('\0')) throw new InputError(`${path} is not UTF-8 text.`);
      if (line.trim()) yield parse(Run, line, `${path}, line ${number}`);
    }
  }
}

/** By run. Undefined if the folder has none. */
export function labelsIn(folder) {
  const path = join(folder, 'labels.json');
  return existsSync(path) ? parse(Labels, readFileSync(path, 'utf8'), path).runs : undefined;
}
