import type { BackendPage } from '@/lib/content/backend';
import type { Question } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { SessionProps } from '@/lib/model/views';
import { requestFor, runningActors, stopTargetOf, worstActor } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { Button } from '../common/button';
import { tickingNow } from '../common/now';
import { SkipButton } from './calls';

/** Most calls are over by then, so the button doesn't flicker through a healthy run. */
const skipOfferMs = 3 * second;

function showQuestion({ path }: Question, page: BackendPage) {
  if (path) return location.assign(new URL(path, location.origin));
  const element = page.questionElement?.();
  element?.scrollIntoView({ block: 'nearest' });
  element?.querySelector<HTMLElement>('input, textarea, [tabindex]')?.focus();
  return element ?? undefined;
}

interface Props extends SessionProps {
  page: BackendPage;
  isOpen: boolean;
  onOpen(): void;
  /** Several actors run, and the user must say which to stop. */
  onChoose(): void;
}

export function PillActions({ page, isOpen, onOpen, onChoose, server, session }: Props) {
  if (session.journal || server.failure) return null;
  const ask = commandsFor(server, session);
  const lead = worstActor(session);
  const { state, call, question } = lead.diagnosis;
  const target = stopTargetOf(session);
  const offersSkip = !isOpen && call?.skip && tickingNow() - call.startedAt > skipOfferMs;

  return (
    <>
      {question && (
        <Button look="primary" onPress={() => showQuestion(question, page) ?? onOpen()}>
          {t('action_show')}
        </Button>
      )}
      {offersSkip && <SkipButton server={server} session={session} actor={lead} call={call} />}
      {(state === 'slow' || state === 'stuck') && (
        <Button onPress={ask.keepWaiting}>{t('action_keep_waiting')}</Button>
      )}
      {runningActors(session).length > 0 && (
        <Button
          look={state === 'stuck' && !session.receipt?.consent ? 'danger' : undefined}
          onPress={target ? () => ask.startAction(requestFor('stop', session, target)) : onChoose}
        >
          {t('action_stop')}
        </Button>
      )}
    </>
  );
}
