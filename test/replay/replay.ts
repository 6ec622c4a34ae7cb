import { advance } from '@/lib/model/clock';
import { diagnose } from '@/lib/model/diagnose';
import { sanitize } from '@/lib/model/sanitize';
import { second } from '@/lib/model/time';
import { TurnReader } from '@/lib/model/turns/reader';
import { defaultThresholds, thresholdsOn } from '@/lib/storage/thresholds';

// Steps a recorded run through the shipped reader, clock and diagnosis, at the default thresholds.

const thresholdsFor = thresholdsOn({ thresholds: defaultThresholds, tools: {}, sites: {} }, '');
const { slowMs } = thresholdsFor(undefined, undefined);
/** For a run that has no times. */
const stepMs = 5 * second;
const finishes = { toolUse: 'calls', open: undefined };

/** The states that a step goes through, each with its time: asked, written, and each result. */
function* statesOf(run, step, id, from) {
  const { t0: at = from, tf, t1: endedAt = run.timed ? at : at + stepMs, stop = 'stop' } = step;
  const reply = { kind: 'reply', id, at };
  yield [at, reply];
  // A reply's pace is not recorded, so it counts as flowing from its first token on.
  yield [tf ?? at, reply, 'flows'];

  const calls = step.calls.map(({ tool, input, t0, limitMs }, index) => ({
    ...{ id: `${id} ${index}`, tool, input },
    ...{ startedAt: t0 ?? endedAt, timeoutMs: limitMs },
  }));
  const whole = {
    ...{ ...reply, endedAt, reasoning: step.think },
    text: step.text ?? (run.noText ? undefined : ''),
    finish: stop in finishes ? finishes[stop] : stop,
    error: stop === 'error' ? { message: String(step.error ?? '') } : undefined,
    usage: step.tokens === undefined ? undefined : { tokens: step.tokens },
  };
  const writtenAt = Math.min(endedAt, ...calls.map(({ startedAt }) => startedAt));
  yield [writtenAt, { ...whole, endedAt: undefined, finish: undefined }];
  yield [writtenAt, { ...whole, endedAt: writtenAt, calls }];
  const results = step.calls.flatMap(({ result: text, err, t1: at = endedAt }, index) =>
    text === undefined ? [] : { kind: 'result', callId: calls[index].id, text, isError: !!err, at },
  );
  for (const result of results.sort((a, b) => a.at - b.at)) yield [result.at, result];
}

function kindOf({ reason, loop }) {
  if (reason === 'overdue') return 'quiet-overdue';
  return loop && loop.kind !== reason ? `${reason}-${loop.kind}` : reason;
}

/** Each alarm is one level of one kind, from `step` to `lastStep`. Steps count from 0. */
export function alarmsOf(run, reader = new TurnReader()) {
  const alarms = [];
  let [now, clock, isFlowing] = [0, undefined, false];

  function look(step) {
    const facts = { id: run.id, phase: 'running', ...reader.running() };
    const [actor] = sanitize({ title: '', actors: [facts] }).actors;
    if (isFlowing) actor.progress = { at: now };
    clock = advance(clock, actor, now);
    const options = { now, seenAt: now, inspectedAt: now, clock, blind: [], thresholdsFor };
    const diagnosis = diagnose(actor, options);
    const [level, kind] = [diagnosis.state, kindOf(diagnosis)];
    if (level !== 'slow' && level !== 'stuck') return;
    const open = alarms.findLast((it) => it.level === level && it.kind === kind);
    // A loop that lapses for a step or two is still the same alarm.
    if (open && step - open.lastStep <= (diagnosis.loop ? 3 : 0)) open.lastStep = step;
    else alarms.push({ run: run.id, level, kind, step, lastStep: step });
  }

  reader.add({ kind: 'prompt', id: 'prompt', at: 0, by: 'person' });
  for (const [index, step] of run.steps.entries()) {
    for (const [at, turn, flows] of statesOf(run, step, String(index), now)) {
      for (const time of [now + slowMs, at].filter((time) => time > now && time <= at)) {
        now = time;
        look(index);
      }
      reader.add(turn);
      isFlowing = Boolean(flows);
      look(index);
    }
  }

  const { earlyEnd } = reader.atRest();
  const step = run.steps.length - 1;
  // A recording that stops in the middle of a reply says nothing of a restart.
  if (earlyEnd && earlyEnd.kind !== 'restart') {
    alarms.push({ run: run.id, level: 'ended-early', kind: earlyEnd.kind, step, lastStep: step });
  }
  return alarms;
}
