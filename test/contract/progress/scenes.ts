import { expect } from 'vitest';

// Runs that are busy and get nowhere, each beside the healthy run that looks most like it.
//
// A scene's `play(tools)` gives the model's turn at each step, as `stuck(step)` and `healthy(step)`.
// The healthy run must end. `needs` names what the app's adapter must have: see `play.ts`.

const done = { text: 'All done.' };
const calling = (call) => ({ calls: [call] });
const upTo = (steps, turnAt) => (step) => (step < steps ? turnAt(step) : done);

const nouns = 'cart order stock price coupon invoice refund parcel review basket'.split(' ');
const nounAt = (step) => nouns[step % nouns.length];
/** New at each step, in its letters too, since counters are masked. */
const nameAt = (step) => nounAt(step) + 'x'.repeat(Math.floor(step / nouns.length));

/** Prints its address as a dev server does. It listens on nothing. */
const startsServer = `echo "  Local:   http://localhost:5173/"`;
const logsRequests = 'while sleep 0.5; do echo "GET /api/cart 200 $((n += 1))ms"; done';
const withScripts = (scripts) => ({ 'package.json': JSON.stringify({ scripts }) });

const writes = (repeats) => () => ({ dripMs: 2, repeats });
const writesForAWhile = () => ({ dripMs: 2, ms: 3000 });

export const scenes = {
  'failing edits': {
    needs: ['edit', 'read', 'project'],
    wanted: { state: 'stuck', reason: 'failing' },
    mentions: 'cart.ts',
    files: { 'cart.ts': 'let total = 0;\n', 'shop.ts': nouns.map((it) => `let ${it};\n`).join('') },
    play: ({ edit, read }) => ({
      stuck: (step) =>
        calling(
          step % 4 === 3 ? read('cart.ts') : edit('cart.ts', `sum(${nameAt(step)})`, 'sum()'),
        ),
      // Each edit is wrong at first, and then works.
      healthy: upTo(16, (step) => {
        const noun = nounAt(Math.floor(step / 2));
        return calling(
          edit('shop.ts', `${step % 2 ? 'let' : 'var'} ${noun};`, `const ${noun} = 1;`),
        );
      }),
    }),
  },
  'failing commands': {
    needs: ['shell'],
    wanted: { state: 'stuck', reason: 'failing' },
    mentions: 'No such container',
    play({ shell }) {
      const fails = (step) =>
        shell(`sh -c 'echo "Error: No such container: kali" >&2; exit 1' ${nameAt(step)}`);
      const works = (step) => shell(`echo started ${nameAt(step)}`);
      return {
        stuck: (step) => calling(fails(step)),
        healthy: upTo(15, (step) => calling((step % 3 === 2 ? works : fails)(step))),
      };
    },
  },
  'empty replies': {
    needs: ['shell', 'goesOnAfter'],
    wanted: { state: 'stuck', reason: 'spinning' },
    play: ({ shell, goesOnAfter }) => ({
      stuck: () => ({ finish: goesOnAfter }),
      healthy: upTo(14, (step) =>
        step % 2 ? calling(shell(`echo ${nameAt(step)}`)) : { finish: goesOnAfter },
      ),
    }),
  },
  compactions: {
    needs: ['shell', 'compaction'],
    wanted: { state: 'stuck', reason: 'spinning', loop: { kind: 'compactions' } },
    // A compaction drops the prompt by which the model tells its scripts apart.
    isAlone: true,
    play: ({ shell, compaction: { usage } }) => ({
      stuck: () => ({ ...calling(shell('echo cart.ts')), usage }),
      healthy: upTo(5, (step) => ({ ...calling(shell(`echo built ${nameAt(step)}`)), usage })),
    }),
  },
  'runs that an extension begins': {
    needs: ['send'],
    wanted: { state: 'stuck', reason: 'spinning', loop: { kind: 'runs' } },
    mentions: 'approval',
    // The prompt is sent again whenever the run has ended, this often.
    nudges: { stuck: 20, healthy: 6 },
    play: () => ({
      stuck: () => ({ text: 'I am waiting for your approval before I go on.' }),
      healthy: (step) => ({
        text: `Finished ${nameAt(step)}s: ${nameAt(step + 13)} is ${nameAt(step + 27)}.`,
      }),
    }),
  },
  'a question on the terminal': {
    needs: ['shell'],
    wanted: { state: 'slow', reason: 'input', detail: 'Ok to proceed? (y)' },
    play: ({ shell }) => ({
      // An app that closes a command's input would let `read` return.
      stuck: () => calling(shell("printf 'Ok to proceed? (y) '; sleep 600")),
      healthy: upTo(1, () =>
        calling(shell("printf 'Ok to proceed? (y) y\\nInstalling'; sleep 13")),
      ),
    }),
  },
  'a server in the foreground': {
    needs: ['shell', 'project'],
    wanted: { state: 'slow', reason: 'serving', detail: expect.stringContaining('localhost:5173') },
    files: withScripts({
      dev: `${startsServer}; ${logsRequests}`,
      test: `${startsServer}; sleep 13; echo "12 passed"`,
    }),
    play: ({ shell }) => ({
      stuck: () => calling(shell('npm run dev')),
      healthy: upTo(1, () => calling(shell('npm test'))),
    }),
  },
  ...Object.fromEntries(
    Object.entries({
      'counted steps': Array.from(
        { length: 999 },
        (_, at) => `Step ${at} done. Let me check the logs again. `,
      ).join(''),
      emoji: '🙂🚀✨ ',
    }).map(([name, text]) => [
      `text of ${name}`,
      {
        needs: [],
        wanted: { state: 'stuck', reason: 'repeating' },
        play: () => ({ stuck: writes(text), healthy: writesForAWhile }),
      },
    ]),
  ),
  'five searches in turn': {
    needs: ['shell'],
    wanted: { state: 'stuck', reason: 'repeating' },
    play: ({ shell }) => ({
      stuck: (step) => calling(shell(`echo ${nounAt(step % 5)} | grep -n ${nounAt(step % 5)}`)),
      healthy: upTo(20, (step) => calling(shell(`echo ${nameAt(step)} | grep -n ${nounAt(step)}`))),
    }),
  },
  'one download under new names': {
    needs: ['shell'],
    wanted: { reason: 'repeating' },
    play: ({ shell }) => ({
      stuck: (step) => calling(shell(`echo '<h1>Shop</h1>' | tee page${355 + step}.html`)),
      // Paging through a file.
      healthy: upTo(20, (step) =>
        calling(shell(`seq 9999 | sed -n ${step * 20 + 1},${step * 20 + 20}p`)),
      ),
    }),
  },
};
