import { whenText } from '@/lib/model/time';
import type { Deed } from '@/lib/model/views';
import { snake, t } from '@/lib/platform/i18n';

function whatWasDone({ by, action }: Deed, wasContinued: boolean) {
  if (by === 'wait-out' || by === 'asked-wait') return 'deed_waited';
  if (action === 'stop') return wasContinued ? 'deed_restarted' : 'deed_stopped';
  return action === 'skip' ? 'deed_skipped' : 'deed_continued';
}

/** A stop and its Continue make one sentence, and so does the same deed over and over. */
export function sentencesOf(deeds: Deed[]) {
  const sentences: { at: number; text: string; times: number }[] = [];
  const isRescue = (stop?: Deed, next?: Deed) =>
    stop?.action === 'stop' && next?.action === 'continue' && next.by === stop.by;
  for (const [index, deed] of deeds.entries()) {
    if (isRescue(deeds[index - 1], deed)) continue;
    const fault =
      deed.by === 'keep-stopped' ? 'restarted' : deed.by === 'budget' ? 'over-budget' : deed.fault;
    const text = t(
      whatWasDone(deed, isRescue(deed, deeds[index + 1])),
      t(`fault_${snake(fault ?? 'stall')}`),
    );
    const last = sentences.at(-1);
    if (last?.text === text) Object.assign(last, { at: deed.at, times: last.times + 1 });
    else sentences.push({ at: deed.at, text, times: 1 });
  }
  return sentences;
}

/** What Unstick has done to a session by itself. */
export const Deeds = ({ deeds }: { deeds: Deed[] }) =>
  deeds.length > 0 ? (
    <ol class="deeds">
      {sentencesOf(deeds).map(({ at, text, times }) => (
        <li key={at}>
          <time class="faint">{whenText(at)}</time>
          <span>{times > 1 ? `${text} ${t('deed_times', times)}` : text}</span>
        </li>
      ))}
    </ol>
  ) : null;
