import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { alarmsOf } from './replay.ts';
import { Score } from './score.ts';
import { InputError, labelsIn, runsIn } from './transcripts.ts';

const usage = 'Usage: npm run replay -- DIR [--json]';

function optionsIn(args) {
  try {
    const options = { json: { type: 'boolean' } };
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    if (positionals.length !== 1) throw new Error('Name one folder of transcripts.');
    // npm moves to the project's folder, and keeps a `--json` that stands before `--`.
    const folder = resolve(process.env.INIT_CWD ?? '', positionals[0]);
    return { folder, isJson: values.json ?? process.env.npm_config_json === 'true' };
  } catch (error) {
    throw new InputError(`${error.message}\n${usage}`);
  }
}

const asWords = ({ run, level, kind, step, lastStep }) =>
  `${run}: ${level}, ${kind}, ${step === lastStep ? `step ${step}` : `steps ${step} to ${lastStep}`}`;

const counted = (ids) => (ids.length > 0 ? `${ids.length} (${ids.join(', ')})` : '0');

async function replay({ folder, isJson }) {
  const labels = isJson ? undefined : labelsIn(folder);
  const score = new Score(labels ?? {});
  for await (const run of runsIn(folder)) {
    const alarms = alarmsOf(run);
    for (const alarm of alarms) console.log(isJson ? JSON.stringify(alarm) : asWords(alarm));
    score.add(run, alarms);
  }
  const { runs, found, loops, missed, medianWasted, slow, stuck } = score.summary;
  if (runs === 0) throw new InputError(`The files in ${folder} hold no runs.`);
  if (isJson) return;
  console.log(`\nRuns replayed: ${runs}`);
  if (!labels) return;
  console.log(`Labelled loops found: ${found} of ${loops}. Missed: ${counted(missed)}`);
  console.log(`Median calls before the alarm: ${medianWasted ?? 'none'}`);
  console.log(`Other runs stuck for looping: ${counted(stuck)}. Slow: ${counted(slow)}`);
}

/** Returns the exit code. */
export async function main(args) {
  try {
    await replay(optionsIn(args));
    return 0;
  } catch (error) {
    if (!(error instanceof InputError) && !error.syscall) throw error;
    console.error(error.message);
    return 2;
  }
}
