import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { findActor } from '@/lib/model/snapshot';
import { isAtRest, type State } from '@/lib/model/states';
import { whenText } from '@/lib/model/time';
import {
  type ServerView,
  type SessionProps,
  type SessionView,
  worstActor,
} from '@/lib/model/views';
import { snake, stateName, t, translate } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import { type FinishedRun, forgetFinished, isOf } from '@/lib/storage/finished';
import { CancelButton } from '../common/action-buttons';
import { Button } from '../common/button';
import { countdownOf } from '../common/notices';
import { tickingNow } from '../common/now';
import { StateIcon } from '../common/state-icon';
import { totalsText } from '../common/totals';
import {
  actorName,
  headlineOf,
  joined,
  reasonOf,
  statusName,
  subjectOf,
  timeOf,
} from '../common/wording';
import { Deeds } from './deeds';
import { RowDetails, Stop } from './row-details';
import type { Row } from './rows';

type Place = Pick<ServerView, 'appName' | 'origin' | 'cookieStore' | 'failure'>;

/** A new tab would get the default login, so a container or private window needs an open tab. */
export const canOpen = ({ cookieStore, failure }: Place) =>
  cookieStore === undefined || failure?.cause !== 'needs-tab';

export const placeName = ({ appName, origin, cookieStore }: Place) =>
  joined(appName, new URL(origin).host, cookieStore && t('popup_other_login'));

/** What a row shows. */
interface Face extends Pick<FinishedRun, 'sessionId' | 'path' | 'title' | 'project' | 'totals'> {
  server: Place & { key: string };
  state: State;
  reason?: string;
  name?: string;
  summary?: string;
  wasRescued?: boolean;
  /** The one button beside Go to. */
  button?: ComponentChildren;
  details?: ComponentChildren;
}

function summaryOf(session: SessionView) {
  const { journal, failure, continueOffer, keptStopped, hasGivenUp } = session;
  if (journal) {
    const step = journal.steps.at(-1);
    return joined(actorName(session, journal.request.actorId), step && translate(step.label));
  }
  if (failure) return undefined;
  if (keptStopped) return t('popup_kept_stopped');
  const worst = worstActor(session);
  const { question, state, reason } = worst.diagnosis;
  const name = actorName(session, worst.id);
  if (question) return joined(name, question.form?.text ?? translate(question.text));
  const isOver = isAtRest(state) && !reason;
  const fault = isOver && continueOffer && t(`fault_${snake(continueOffer.fault.kind)}`);
  return joined(
    name,
    hasGivenUp && t('popup_gave_up'),
    countdownOf(session),
    fault || subjectOf(worst),
    timeOf(worst, tickingNow),
  );
}

function liveFace(props: SessionProps, onlyActor: string | undefined): Face {
  const { server, session } = props;
  const { id: sessionId, path, title, project, state, receipt, continueOffer, failedRun } = session;
  const isStopped = isAtRest(state) && !failedRun;
  const isAsking = state === 'needs-you';
  const stoppedName = receipt ? headlineOf(receipt) : continueOffer && t('outcome_settled');
  return {
    ...{ server, sessionId, path, title, project, state },
    reason: reasonOf(session),
    totals: session.failure ? undefined : worstActor(session).taskTotals,
    name: (isStopped && stoppedName) || (isAsking ? t('popup_asked') : statusName(session)),
    summary: summaryOf(session),
    wasRescued: state === 'working' && session.deeds.some(({ action }) => action !== 'stop'),
    button: <Stop {...props} actor={findActor(session, onlyActor)} />,
    details: <RowDetails {...props} inHead={onlyActor} />,
  };
}

function finishedFace(run: FinishedRun): Face {
  const { server, sessionId, title, lastWords, isQuestion, deeds, totals, at } = run;
  return {
    ...run,
    state: 'finished',
    reason: isQuestion ? 'asked' : undefined,
    name: isQuestion ? t('popup_asked') : lastWords ? undefined : stateName('finished'),
    summary: lastWords ?? whenText(at),
    wasRescued: deeds.some(({ action }) => action !== 'stop'),
    button: (
      <Button
        look="quiet"
        about={title}
        onPress={() => forgetFinished(isOf(server.key, sessionId))}
      >
        {t('action_dismiss')}
      </Button>
    ),
    details: (
      <>
        {lastWords && <p>{lastWords}</p>}
        <Deeds deeds={deeds} />
        <p class="faint foot">
          {joined(t('popup_finished_at', whenText(at)), totals && totalsText(totals, 'long'))}
        </p>
      </>
    ),
  };
}

/** An action of the user's opens its row, since its receipt may ask for something. */
function useIsOpen(session: SessionView | undefined) {
  const [isOpen, setOpen] = useState(false);
  const isActedOn = session?.journal && !session.journal.policy;
  const [earlier] = useState(session?.receipt?.endedAt);
  const hasReceipt =
    session?.receipt && !session.receipt.policy && session.receipt.endedAt !== earlier;
  useLayoutEffect(() => {
    if (isActedOn || hasReceipt) setOpen(true);
  }, [isActedOn, hasReceipt]);
  return [isOpen, setOpen] as const;
}

export function SessionRow({ live, finished, isGone }: Row) {
  const item = useRef<HTMLLIElement>(null);
  const [isOpen, setOpen] = useIsOpen(live?.session);
  // The button in the row's head keeps the target that it had when the row was drawn.
  const onlyActor = useRef<{ id?: string }>(undefined);
  const [first, second] = live?.session.actors ?? [];
  if (first) onlyActor.current ??= { id: second ? undefined : first.id };
  const face = live ? liveFace(live, onlyActor.current?.id) : finished && finishedFace(finished);
  if (!face) return null;

  const { server, sessionId, path, title, project, state, reason, totals } = face;
  const goTo = () =>
    sendMessage('goTo', { server: server.key, origin: server.origin, sessionId, path });
  function toggle({ detail: clicks }: MouseEvent) {
    if (clicks > 1) return;
    // It is kept from shrinking under the pointer, but not when the user closes it.
    item.current?.style.setProperty('--held-height', '0px');
    setOpen(!isOpen);
  }
  const tone = reason === 'asked' ? 'needs-you' : state;
  const contract = { 'data-session': sessionId, 'data-state': state, 'data-reason': reason };
  return (
    <li ref={item} class="session" data-tone={tone} tabIndex={-1} {...(isGone ? {} : contract)}>
      <div class="head">
        <button
          type="button"
          class="opener"
          aria-expanded={isOpen}
          disabled={isGone}
          onClick={toggle}
        >
          <StateIcon state={tone} />
          <span class="row">
            <strong class="one-line" title={title}>
              {title}
            </strong>
            <span class="project faint one-line">{project ?? server.appName}</span>
            {totals && !isGone && <span class="totals faint">{totalsText(totals, 'row')}</span>}
            <svg class="icon chevron" viewBox="0 0 16 16" aria-hidden="true">
              <path d="m3 6 5 5 5-5" />
            </svg>
          </span>
          <span class="status one-line">
            {!isGone && face.wasRescued && <span class="rescued">{t('popup_rescued')}</span>}
            {!isGone && face.name && <span class="state-name">{face.name}</span>}
            <span class="faint">{isGone ? t('popup_gone') : face.summary}</span>
          </span>
        </button>
        <div class="actions">
          {!isGone && face.button}
          {canOpen(server) && (
            <Button about={title} onPress={goTo}>
              {t('action_go_to')}
            </Button>
          )}
        </div>
      </div>
      {isOpen && !isGone && (
        <div class="details stack">
          {live?.session.journal && (
            <div class="buttons">
              <CancelButton {...live} about={title} />
            </div>
          )}
          {face.details}
          <p class="faint foot one-line">{placeName(server)}</p>
        </div>
      )}
    </li>
  );
}
