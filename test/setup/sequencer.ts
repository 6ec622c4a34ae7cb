import { BaseSequencer } from 'vitest/node';

/** Files that wait on a real server take turns with files that compute, so that no core idles. */
export class Sequencer extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    const [waiting, computing] = ['contract', 'integration'].map((name) =>
      sorted.filter(({ project }) => project.name === name),
    );
    const turnOf = (file) => {
      const turn = Math.max(waiting.indexOf(file), computing.indexOf(file));
      return turn < 0 ? sorted.length : turn;
    };
    return sorted.toSorted((a, b) => turnOf(a) - turnOf(b));
  }
}
