const isLoopAlarm = ({ level, kind }) =>
  level !== 'ended-early' && /^(repeating|failing|spinning)/.test(kind);
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Holds the alarms of loops against a folder's labels. */
export class Score {
  runs = 0;
  readonly missed = [];
  /** For each loop that was found, the calls from its labelled start to its first alarm. */
  readonly wasted = [];
  /** The runs that have an alarm and should have none, by their worst. */
  readonly wrong = { slow: [], stuck: [] };

  constructor(private readonly labels) {}

  add({ id, steps }, alarms) {
    this.runs++;
    const labels = this.labels[id] ?? [];
    const raised = alarms.filter(isLoopAlarm);
    for (const { from = 0, to = steps.length } of labels.filter((it) => it.truth === 'loop')) {
      const first = raised.find(({ step, lastStep }) => step <= to && lastStep >= from);
      if (first)
        this.wasted.push(steps.slice(from, first.step + 1).flatMap((it) => it.calls).length);
      else this.missed.push(id);
    }
    const mayAlarm = labels.some(({ truth }) =>
      ['loop', 'brief repeat', 'unclear'].includes(truth),
    );
    if (mayAlarm || raised.length === 0) return;
    this.wrong[raised.some(({ level }) => level === 'stuck') ? 'stuck' : 'slow'].push(id);
  }

  get summary() {
    const { runs, missed, wasted, wrong } = this;
    const [found, loops] = [wasted.length, wasted.length + missed.length];
    return { runs, found, loops, missed, medianWasted: median(wasted), ...wrong };
  }
}
