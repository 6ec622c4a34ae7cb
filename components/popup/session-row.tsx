import { useRef, useState } from 'preact/hooks';
import { findActor } from '@/lib/model/snapshot';
import { isAtRest, worstFirst } from '@/lib/model/states';
import { duration } from '@/lib/model/time';
import {
  type ActorView,
  runningActors,
  type ServerView,
  type SessionProps,
  type SessionView,
  worstActor,
} from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { failureText, stateName, t, translate } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import { CancelButton, StopButton } from '../common/action-buttons';
import { LeftoversNotice, RestartNotice } from '../common/after-stop';
import { Button } from '../common/button';
import { ContinueNotice } from '../common/continue-notice';
import { AutoStopNotice } from '../common/notices';
import { tickingNow } from '../common/now';
import { ConsentRequest, remarksOf } from '../common/receipt';
import { StateIcon } from '../common/state-icon';
import { StopWarnings } from '../common/stop-warnings';
import { BudgetNotice, totalsText } from '../common/totals';
import { VersionNotice } from '../common/version-notice';
import {
  actorName,
  evidenceOf,
  joined,
  reasonOf,
  receiptTitle,
  statusName,
  subjectOf,
  summaryOf,
  timeOfDay,
} from '../common/wording';
import type { Row } from './rows';

/** A new tab would get the default login, so a container or private window needs an open tab. */
export const canOpen = ({ cookieStore, failure }: ServerView) =>
  cookieStore === undefined || failure?.cause !== 'needs-tab';

export const placeName = ({ appName, origin, cookieStore }: ServerView) =>
  joined(appName, new URL(origin).host, cookieStore && t('popup_other_login'));

function summary(session: SessionView) {
  const { state, journal, timeline, failedRun } = session;
  if (journal) {
    const step = journal.steps.at(-1);
    return joined(actorName(session, journal.request.actorId), step && translate(step.label));
  }
  if (failedRun?.endId && state === 'failed')
    return joined(t('work_ended_early'), timeOfDay(failedRun.at));
  if (state === 'offline' || isAtRest(state)) return undefined;
  const worst = worstActor(session);
  const name = actorName(session, worst.id);
  const { question } = worst.diagnosis;
  if (!question) return joined(name, summaryOf(worst, tickingNow));
  const askedAt = question.askedAt ?? timeline.at(-1)?.at;
  return joined(
    name,
    askedAt !== undefined && duration(tickingNow() - askedAt),
    translate(question.text),
  );
}

/**
 * The actors that have run since the row was drawn. Each keeps its place, so that no button changes
 * its target: on a line of its own, or at the row's foot if it was then the session's only actor.
 */
function useActorPlaces(session: SessionView) {
  const [only] = useState(session.actors.length === 1 ? session.actors[0]?.id : undefined);
  const ids = useRef(new Set<string>()).current;
  const running = runningActors(session).sort((a, b) => worstFirst(a.diagnosis, b.diagnosis));
  for (const { id } of running) if (id !== only) ids.add(id);
  return { inFoot: findActor(session, only), onLines: [...ids] };
}

function Stop({ server, session, actor }: SessionProps & { actor?: ActorView }) {
  if (actor?.phase !== 'running' || session.journal || session.receipt?.consent) return null;
  return <StopButton server={server} session={session} actor={actor} about={session.title} />;
}

/** Tell me when it ends, in the room that a row has for it. */
function Bell({ server, session }: SessionProps) {
  const actor = findActor(session, session.tellWhenDone) ?? runningActors(session)[0];
  if (!actor) return null;
  const isOn = session.tellWhenDone !== undefined;
  const label = joined(t('action_follow'), actorName(session, actor.id));
  return (
    <button
      type="button"
      class="bell"
      title={label}
      aria-label={`${label}: ${session.title}`}
      aria-pressed={isOn}
      onClick={() => commandsFor(server, session).tellWhenDone(isOn ? undefined : actor.id)}
    >
      <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
        <path d="M4 7a4 4 0 0 1 8 0v2.5l1.25 2H2.75L4 9.5zM6.75 13.75h2.5" />
      </svg>
    </button>
  );
}

function ActorLine({ id, ...props }: SessionProps & { id: string }) {
  const { session } = props;
  const actor = findActor(session, id);
  const state = session.failure ? 'offline' : (actor?.diagnosis.state ?? 'idle');
  const detail = actor?.phase === 'running' ? subjectOf(actor) : actorName(session, id);
  return (
    <div class="row foot">
      <StateIcon state={state} />
      <span class="faint fill one-line">{joined(stateName(state), detail)}</span>
      <Stop {...props} actor={actor} />
    </div>
  );
}

/** They come below the buttons, which they would otherwise move. */
function Notices(props: SessionProps) {
  const { server, session } = props;
  const { receipt, failure, failedRun, state, title } = session;
  const remarks = receipt ? remarksOf(receipt, { isOffline: failure !== undefined }).join(' ') : '';
  return (
    <>
      <AutoStopNotice {...props} />
      <BudgetNotice {...props} />
      <StopWarnings {...props} />
      {failure && !server.failure && <p>{failureText(failure)}</p>}
      {receipt && (remarks || !isAtRest(state)) && (
        <p role="status">
          {!isAtRest(state) && <strong>{t('sentence', receiptTitle(session, receipt))} </strong>}
          {remarks}
        </p>
      )}
      <LeftoversNotice {...props} />
      <RestartNotice {...props} />
      {!server.failure && <VersionNotice {...props} />}
      {receipt?.consent && <ConsentRequest {...props} consent={receipt.consent} />}
      {session.hasPromptsToHandBack && <p>{t('popup_prompts')}</p>}
      <ContinueNotice {...props} about={title} />
      {failedRun && !failedRun.endId && !failedRun.isOverBudget && (
        <div class="row">
          <span class="fill one-line">
            {joined(
              t('popup_failed', timeOfDay(failedRun.at)),
              actorName(session, failedRun.actorId),
            )}
          </span>
          <Button about={title} onPress={commandsFor(server, session).dismiss}>
            {t('action_dismiss')}
          </Button>
        </div>
      )}
    </>
  );
}

function Status({ session }: { session: SessionView }) {
  const { state, receipt } = session;
  const text = summary(session);
  return (
    <div class="row">
      <StateIcon state={state} />
      <span class="state-name">{statusName(session)}</span>
      <span class="one-line" role="status">
        {receipt && isAtRest(state) && t('sentence', receiptTitle(session, receipt))}
      </span>
      {text && <span class="faint fill one-line">{text}</span>}
    </div>
  );
}

export function SessionRow({ isGone, ...props }: Row) {
  const { server, session } = props;
  const { id, path, state, title } = session;
  const { inFoot, onLines } = useActorPlaces(session);
  const { diagnosis, taskTotals: totals } = worstActor(session);
  const command = !isGone && evidenceOf(diagnosis);
  const goTo = () =>
    sendMessage('goTo', { server: server.key, origin: server.origin, sessionId: id, path });
  const contract = { 'data-session': id, 'data-state': state, 'data-reason': reasonOf(session) };
  return (
    <li class="session stack" data-tone={state} tabIndex={-1} {...(isGone ? {} : contract)}>
      <div>
        <div class="row">
          <h2 class="fill one-line" title={title}>
            {title}
          </h2>
          {!isGone && totals && !session.failure && (
            <span class="totals faint">{totalsText(totals)}</span>
          )}
          {!isGone && <Bell {...props} />}
        </div>
        {isGone ? <p class="faint">{t('popup_gone')}</p> : <Status session={session} />}
      </div>
      <div class="row foot">
        {!isGone && <CancelButton {...props} about={title} />}
        <div class="place fill">
          {command && (
            <code class="one-line" title={command}>
              {command}
            </code>
          )}
          <span class="faint one-line">{placeName(server)}</span>
        </div>
        {!isGone && <Stop {...props} actor={inFoot} />}
        <span class="go-to">
          {canOpen(server) && (
            <Button about={title} onPress={goTo}>
              {t('action_go_to')}
            </Button>
          )}
        </span>
      </div>
      {!isGone && onLines.map((id) => <ActorLine key={id} id={id} {...props} />)}
      {!isGone && <Notices {...props} />}
    </li>
  );
}
