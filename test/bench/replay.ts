import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { load } from '../replay/load.js';

/** The longest recorded run has 2,018 steps. */
const longestRun = 2018;

/** Replays the labelled runs in the folder that `TRANSCRIPTS` names. They are not in the project. */
export async function transcripts(row) {
  const folder = process.env.TRANSCRIPTS;
  if (!folder) return console.error('Left out transcripts: set TRANSCRIPTS to a folder of them.');
  const { alarmsOf } = await load('test/replay/replay.ts');
  const { Score } = await load('test/replay/score.ts');
  const { labelsIn, runsIn } = await load('test/replay/transcripts.ts');
  const score = new Score(labelsIn(folder) ?? {});
  for await (const run of runsIn(folder)) score.add(run, alarmsOf(run));

  const { runs, found, loops, medianWasted, slow, stuck } = score.summary;
  const wasted = `a median of ${medianWasted} calls before the alarm`;
  const what = `Loops found in ${runs.toLocaleString('en')} recorded runs`;
  row(what, `${found} of ${loops}`, wasted, '≥ 31 of 33', found / loops >= 31 / 33);
  const wrong = `${stuck.length} \`stuck\`, ${slow.length} \`slow\``;
  const isMet = stuck.length === 0 && slow.length <= 3;
  row('Other runs flagged for looping', wrong, '', 'none `stuck`, ≤ 3 `slow`', isMet);
}

/** Every step is new, which is the most to remember. */
function* turnsOf(steps) {
  for (let n = 0; n < steps; n++) {
    const word = n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
    const result = { text: `${word} is a line of output\n`.repeat(80), isError: n % 3 === 0 };
    const calls = [{ id: 'call', tool: 'bash', input: { command: `cat ${word}` }, result }];
    const text = `Now I read ${word}.`;
    yield { kind: 'reply', id: word, text, calls, finish: 'calls', usage: { tokens: 9 } };
  }
}

export async function longRun(row) {
  const { TurnReader } = await load('lib/model/turns/reader.ts');
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const heapMb = () => {
    collect();
    return process.memoryUsage().heapUsed / 1e6;
  };

  function measure(steps) {
    const [before, reader, from] = [heapMb(), new TurnReader(), process.cpuUsage()];
    let page = [];
    for (const turn of turnsOf(steps)) {
      page = [...page, turn].slice(-12);
      reader.read(page);
      reader.running();
    }
    const stepMs = process.cpuUsage(from).user / 1e3 / steps;
    return { stepMs, mb: heapMb() - before, reader };
  }
  // The first compiles the code.
  const [, short, long] = [longestRun, longestRun, 10 * longestRun].map(measure);
  const shown = ({ stepMs, mb }) => `${stepMs.toFixed(2)} ms a step, ${mb.toFixed(1)} MB`;
  const isMet = long.stepMs <= 1.5 * short.stepMs && long.mb <= 2;
  const target = 'within 1.5 times a step, ≤ 2 MB';
  row('Reading a run of 20,180 steps', shown(long), `of 2,018: ${shown(short)}`, target, isMet);
}
