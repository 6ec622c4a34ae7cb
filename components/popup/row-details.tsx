import { useRef } from 'preact/hooks';
import { findActor } from '@/lib/model/snapshot';
import { worstFirst } from '@/lib/model/states';
import { whenText } from '@/lib/model/time';
import {
  type ActorView,
  runningActors,
  type SessionProps,
  type SessionView,
  worstActor,
} from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { failureText, stateName, t } from '@/lib/platform/i18n';
import { FollowButton, StopButton } from '../common/action-buttons';
import { LeftoversNotice, RestartNotice } from '../common/after-stop';
import { Button, Buttons } from '../common/button';
import { ContinueNotice } from '../common/continue-notice';
import { AutoStopNotice } from '../common/notices';
import { ConsentRequest, remarksOf } from '../common/receipt';
import { StateIcon } from '../common/state-icon';
import { StopWarnings } from '../common/stop-warnings';
import { BudgetNotice, TotalsDetails } from '../common/totals';
import { VersionNotice } from '../common/version-notice';
import {
  actorName,
  evidenceOf,
  explanationOf,
  joined,
  receiptTitle,
  subjectOf,
} from '../common/wording';
import { Answer } from './answer';
import { Deeds } from './deeds';

export function Stop({ server, session, actor }: SessionProps & { actor?: ActorView }) {
  if (actor?.phase !== 'running' || session.journal || session.receipt?.consent) return null;
  return <StopButton server={server} session={session} actor={actor} about={session.title} />;
}

/** The actors that have run since the row was opened. Each keeps its line, so that no button changes its target. */
function useActorLines(session: SessionView, inHead: string | undefined) {
  const ids = useRef(new Set<string>()).current;
  const running = runningActors(session).sort((a, b) => worstFirst(a.diagnosis, b.diagnosis));
  for (const { id } of running) if (id !== inHead) ids.add(id);
  return [...ids];
}

function ActorLine({ id, ...props }: SessionProps & { id: string }) {
  const { session } = props;
  const actor = findActor(session, id);
  const state = session.failure ? 'offline' : (actor?.diagnosis.state ?? 'idle');
  const detail = actor?.phase === 'running' ? subjectOf(actor) : actorName(session, id);
  return (
    <div class="row actor">
      <StateIcon state={state} />
      <span class="faint fill one-line">{joined(stateName(state), detail)}</span>
      <Stop {...props} actor={actor} />
    </div>
  );
}

function ReceiptText({ session }: SessionProps) {
  const { receipt, failure } = session;
  if (!receipt) return null;
  // Under the next request, "Allowed once" would seem to be about that.
  const isAsking = session.actors.some(({ diagnosis }) => diagnosis.question);
  if (isAsking && receipt.request.action === 'answer' && receipt.outcome === 'settled') return null;
  // The deeds say what Unstick has done by itself.
  const isDeed = receipt.policy && receipt.outcome === 'settled';
  const remarks = remarksOf(isDeed ? { ...receipt, policy: undefined } : receipt, {
    isOffline: failure !== undefined,
  });
  if (isDeed && remarks.length === 0) return null;
  return (
    <p role="status">
      {!isDeed && <strong>{t('sentence', receiptTitle(session, receipt))} </strong>}
      {remarks.join(' ')}
    </p>
  );
}

function FailedRun({ server, session }: SessionProps) {
  const { failedRun, title } = session;
  if (!failedRun || failedRun.endId || failedRun.isOverBudget) return null;
  return (
    <div class="row">
      <span class="fill one-line">
        {joined(t('popup_failed', whenText(failedRun.at)), actorName(session, failedRun.actorId))}
      </span>
      <Button about={title} onPress={commandsFor(server, session).dismiss}>
        {t('action_dismiss')}
      </Button>
    </div>
  );
}

/** The opened part of a row. What has buttons comes before what may come and go. */
export function RowDetails({ inHead, ...props }: SessionProps & { inHead?: string }) {
  const { server, session } = props;
  const { receipt, failure, title, deeds, journal } = session;
  const worst = worstActor(session);
  const isCurrent =
    !failure && !journal && !worst.diagnosis.question && worst.diagnosis.loop?.kind !== 'runs';
  const [explanation, evidence] = isCurrent
    ? [explanationOf(worst), evidenceOf(worst.diagnosis)]
    : [];
  // The offer to continue says that it was stopped at its budget.
  const untold = deeds.filter(({ by }) => by !== 'budget' || !session.failedRun?.isOverBudget);
  const followed = findActor(session, session.tellWhenDone) ?? runningActors(session)[0];
  return (
    <>
      {useActorLines(session, inHead).map((id) => (
        <ActorLine key={id} id={id} {...props} />
      ))}
      {session.actors.map((actor) => (
        <Answer key={actor.id} {...props} actor={actor} />
      ))}
      <AutoStopNotice {...props} />
      {explanation && <p>{explanation}</p>}
      {evidence && <code class="said">{evidence}</code>}
      <BudgetNotice {...props} />
      <StopWarnings {...props} />
      {failure && !server.failure && <p>{failureText(failure)}</p>}
      <Deeds deeds={untold} />
      <ReceiptText {...props} />
      <LeftoversNotice {...props} />
      <RestartNotice {...props} />
      {!server.failure && <VersionNotice {...props} />}
      {receipt?.consent && <ConsentRequest {...props} consent={receipt.consent} />}
      {session.hasPromptsToHandBack && <p>{t('popup_prompts')}</p>}
      <ContinueNotice {...props} about={title} />
      <FailedRun {...props} />
      {followed && !journal && (
        <Buttons>
          <FollowButton
            {...props}
            actor={followed}
            about={joined(title, actorName(session, followed.id))}
          />
        </Buttons>
      )}
      <div class="foot">
        <TotalsDetails actor={worst} />
      </div>
    </>
  );
}
