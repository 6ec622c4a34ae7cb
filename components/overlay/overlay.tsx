import { dismiss, interruptionKey, isInterruptionDismissed } from '@/lib/content/dismissed';
import type { PageState } from '@/lib/content/page-state';
import type { ServerView, SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { Button } from '../common/button';
import { FailureNotice } from '../common/notices';
import { VersionNotice } from '../common/version-notice';
import { actorButtons } from './actor-buttons';
import { Card } from './card';
import { PageNotes, SessionNotes } from './notes';
import { OtherActors } from './other-actors';
import { Pill } from './pill';
import { actorStatus, pillActor, plainStatus, type Status, statusOf } from './status';
import { useCard, useEscape } from './use-card';

interface Props {
  state: PageState;
  host: HTMLElement;
}

function dismissInterruption({ server, session }: SessionProps) {
  if (session.failedRun) void commandsFor(server, session).dismiss();
  return dismiss(interruptionKey(session));
}

function Dock({
  state,
  host,
  server,
  session,
}: Props & Partial<SessionProps> & { server: ServerView }) {
  const { page } = state;
  const card = useCard(session);
  const view = session && { server, session, actor: pillActor(session, state.actorInView.value) };
  const wasDismissed = session !== undefined && isInterruptionDismissed(session);

  let status: Status | undefined;
  if (view) {
    status = statusOf(view.session, view.actor, { isOpen: card.isOpen, isDismissed: wasDismissed });
    // The pill is the way to a backend's details, even at rest.
    if (page.Details) status ??= actorStatus(view.session, view.actor);
  } else if (server.failure) status = plainStatus('offline');

  const isOpen = card.isOpen && status !== undefined && view !== undefined;
  useEscape(host, isOpen ? card.close : undefined);

  // Whether a question is in view changes with the page.
  if (view?.actor.diagnosis.question) state.revision.value;
  const failure = server.failure ?? session?.failure;
  const buttons = view
    ? [
        ...actorButtons({ ...view, page, offersSkip: !isOpen, onOpenCard: card.open }),
        view.session.state === 'interrupted' && !wasDismissed && (
          <Button key="dismiss" onPress={() => dismissInterruption(view)}>
            {t('action_dismiss')}
          </Button>
        ),
        status?.isReceipt && view.session.receipt?.policy && !session?.continueOffer && (
          <Button key="seen" onPress={commandsFor(server, view.session).dismiss}>
            {t('action_dismiss')}
          </Button>
        ),
      ]
    : [];

  return (
    <aside class="dock" aria-label="Unstick">
      <span class="unseen" role="status">
        {status && `Unstick: ${status.title}`}
      </span>
      {status && (
        <Pill
          status={status}
          isOpen={isOpen}
          onToggle={isOpen ? card.close : card.open}
          buttons={buttons}
        />
      )}
      <div class="notes">
        <VersionNotice server={server} session={session} />
        <FailureNotice
          server={server}
          failure={failure}
          tool={failure && page.runningTool?.()}
          onOpen={failure?.cause === 'needs-tab' ? undefined : () => open(server.origin)}
        />
        <PageNotes state={state} />
        {view && (
          <SessionNotes
            {...view}
            isOpen={isOpen}
            isInPill={status?.isReceipt ?? false}
            showsOffers={!wasDismissed && !failure}
          >
            {!failure && page.Notice && <page.Notice server={server} session={view.session} />}
          </SessionNotes>
        )}
        {view && <OtherActors {...view} page={page} onOpenCard={card.open} />}
      </div>
      {isOpen && (
        <Card
          server={server}
          session={view.session}
          page={page}
          floats={card.floats}
          onClose={card.close}
        />
      )}
    </aside>
  );
}

export function Overlay({ state, host }: Props) {
  const { value: server } = state.server;
  const { value: id } = state.sessionId;
  if (!server || id === undefined) return null;
  return <Dock key={id} state={state} host={host} server={server} session={state.session.value} />;
}
