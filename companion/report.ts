import type { Call } from './call.ts';
import { type Live, shortened, textOf } from './pi-web.ts';
import type { CallReport, Dialog, RunReport } from './reports.ts';
import type { Session } from './session.ts';
import type { Supervisor } from './supervisor.ts';

const head = (text: string) => text.slice(0, 1000);
/** With its length, so that it changes whenever more is added. */
const tail = (length: number) => (text: string) =>
  text.length > length ? `${text.length} characters\n${text.slice(-length)}` : text;

/** Reports are made twice a second, and arguments and updates can be large. */
const shortCopies = new WeakMap<object, unknown>();

function once<Copy>(original: object, make: () => Copy) {
  if (!shortCopies.has(original)) shortCopies.set(original, make());
  return shortCopies.get(original) as Copy;
}

/** Unstick offers no answer to a dialog whose text is this long, so it never shows one that was cut. */
const reportDialog = ({ id, method, title, message, options }: Dialog): Dialog => ({
  id,
  method,
  title: title?.slice(0, 5000),
  message: message?.slice(0, 5000),
  options: options?.slice(0, 20),
});

function reportCall(call: Call, supervisor: Supervisor): CallReport {
  const { id, tool, startedAt, partial, updatedAt } = call;
  return {
    id,
    tool,
    startedAt,
    updatedAt,
    args: once(call, () => shortened(call.args, head)),
    partial:
      partial instanceof Object
        ? once(partial, () => ({
            text: tail(1000)(textOf(partial.content)),
            details: shortened(partial.details, tail(100)) ?? undefined,
          }))
        : undefined,
    vitals: supervisor.vitalsOf(call),
  };
}

function countQueuedImages({ inner: { agent } }: Live) {
  const [steering, followUps] = [agent.steeringQueue?.messages, agent.followUpQueue?.messages];
  if (!steering || !followUps) return undefined;
  return [...steering, ...followUps]
    .flatMap(({ role, content }) => (role === 'user' && Array.isArray(content) ? content : []))
    .filter(({ type }) => type === 'image').length;
}

export function reportRun(
  { live, calls, progress }: Session,
  supervisor: Supervisor,
  wasPrompted: boolean,
): RunReport | undefined {
  const { isStreaming, isCompacting, isBashRunning } = live.inner;
  if (!live.isRunning() || (!isStreaming && (isCompacting || isBashRunning))) return undefined;
  return {
    isStreaming,
    isCompacting,
    progressAt: progress.at,
    calls: [...calls.values()].map((call) => reportCall(call, supervisor)),
    dialogs: [...(live.pendingUiRequests?.values() ?? [])].map(reportDialog),
    retry: progress.retry,
    reply: progress.reply,
    wasPrompted,
    queuedImages: countQueuedImages(live),
  };
}
