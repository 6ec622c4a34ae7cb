import { isAtRest, type State } from '@/lib/model/states';
import { second } from '@/lib/model/time';
import type { ServerView, SessionView } from '@/lib/model/views';
import { worstActor } from '@/lib/model/views';
import { stateName, translate } from '@/lib/platform/i18n';
import { tickingNow } from '../common/now';
import { headlineOf, seconds, summaryOf } from '../common/wording';

const receiptShownMs = 12 * second;

export interface Status {
  tone: State;
  title: string;
  summary?: string;
  /** It tells how an order ended, not what runs. */
  isReceipt?: boolean;
}

export const isRecent = ({ endedAt }: { endedAt: number }) =>
  Date.now() - endedAt < receiptShownMs && tickingNow() > 0;

/** What the pill says. Undefined when it has nothing to say, and should be out of the way. */
export function statusOf(
  server: ServerView,
  session: SessionView | undefined,
  options: { isOpen: boolean; hasDetails: boolean },
): Status | undefined {
  const state = session?.state ?? (server.failure ? 'offline' : 'idle');
  const status = { tone: state, title: stateName(state) };
  if (state === 'offline') return status;
  if (!session) return undefined;

  const { journal, receipt } = session;
  const step = journal?.steps.at(-1);
  if (journal) return { ...status, summary: step && translate(step.label) };
  if (!isAtRest(state)) return { ...status, summary: summaryOf(worstActor(session), tickingNow) };
  if (receipt && (options.isOpen || isRecent(receipt))) {
    const isSuccess = receipt.outcome === 'settled';
    return {
      tone: isSuccess ? 'finished' : state,
      title: headlineOf(receipt),
      summary: isSuccess ? seconds(receipt.endedAt - receipt.startedAt) : undefined,
      isReceipt: true,
    };
  }
  return options.hasDetails ? status : undefined;
}
