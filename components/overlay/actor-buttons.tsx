import type { BackendPage } from '@/lib/content/backend';
import type { Question } from '@/lib/model/snapshot';
import type { ActorView, SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { CancelButton, StopButton } from '../common/action-buttons';
import { Button } from '../common/button';
import { canSkip, SkipButton } from './calls';
import { isNoticeable } from './status';

function isInView({ path }: Question, page: BackendPage) {
  const element = path ? undefined : page.questionElement?.();
  if (!element || element.matches('[aria-expanded="false"]')) return false;
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && top >= 0 && bottom <= innerHeight;
}

/** Says whether the page has the question to show. */
async function showQuestion({ path }: Question, page: BackendPage) {
  if (path) {
    location.assign(new URL(path, location.origin));
    return true;
  }
  const collapsed = page.questionElement?.();
  if (collapsed?.matches('button[aria-expanded="false"]')) {
    collapsed.click();
    await new Promise(requestAnimationFrame);
  }
  const element = page.questionElement?.();
  if (!element) return false;
  element.scrollIntoView({ block: 'nearest' });
  // Not a button: the next Enter would answer the question unread.
  element.querySelector<HTMLElement>('input, textarea, [tabindex]:not(button)')?.focus();
  const ring = { outline: '3px solid #8b5cf6', outlineOffset: '-3px' };
  element.animate([ring, ring, { ...ring, outline: '3px solid transparent' }], 1500);
  return true;
}

interface Props extends SessionProps {
  actor: ActorView;
  page: BackendPage;
  /** The card has a Skip call for each call. */
  offersSkip: boolean;
  onOpenCard(): void;
}

/** What can be done about an actor with one click. Those that come later stand further left. */
export function actorButtons({ page, offersSkip, onOpenCard, ...props }: Props) {
  const { server, session, actor } = props;
  if (session.journal) return [<CancelButton key="cancel" server={server} session={session} />];

  const stop = actor.phase === 'running' && <StopButton key="stop" {...props} />;
  if (session.state === 'offline') return [stop];

  const { state, call, question, loop } = actor.diagnosis;
  const show = async () => question && ((await showQuestion(question, page)) || onOpenCard());
  return [
    question && !isInView(question, page) && (
      <Button key="show" look="primary" onPress={show}>
        {t('action_show')}
      </Button>
    ),
    // Between runs Force stop comes and goes, which would move this. Their note has it instead.
    (state === 'slow' || state === 'stuck') && loop?.kind !== 'runs' && (
      <Button key="wait" onPress={() => commandsFor(server, session).keepWaiting(actor.id)}>
        {t('action_keep_waiting')}
      </Button>
    ),
    offersSkip && call && canSkip(session, actor, call) && isNoticeable(actor) && (
      <SkipButton key="skip" {...props} call={call} />
    ),
    stop,
  ];
}
