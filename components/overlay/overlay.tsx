import { useRef, useState } from 'preact/hooks';
import type { PageState } from '@/lib/content/page-state';
import type { ServerView, SessionView } from '@/lib/model/views';
import { runningActors } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { FailureNotice } from '../common/notices';
import { StateIcon } from '../common/state-icon';
import { Card } from './card';
import { Grip, offset } from './grip';
import { PageNotes, SessionNotes } from './notes';
import { PillActions } from './pill-actions';
import { statusOf } from './status';
import { useCard } from './use-card';

interface Props {
  state: PageState;
  server: ServerView;
  session?: SessionView;
}

function Dock({ state, server, session }: Props) {
  const { page } = state;
  const card = useCard(session);
  const toggle = useRef<HTMLButtonElement>(null);
  const [isChoosing, setChoosing] = useState(false);
  const status = statusOf(server, session, { isOpen: card.isOpen, hasDetails: !!page.Details });
  const live = session && (!server.failure || session.journal) ? { server, session } : undefined;
  const isOpen = card.isOpen && !!status && !!live;
  const [left, up] = offset.value;
  const choose = () => {
    setChoosing(true);
    card.open();
  };

  return (
    <aside
      class="dock"
      aria-label="Unstick"
      style={{
        '--right': `${state.anchorRight.value + left}px`,
        '--bottom': `${state.anchorBottom.value + up}px`,
      }}
      onKeyDown={({ key }) => {
        if (key !== 'Escape' || !isOpen) return;
        card.close();
        toggle.current?.focus();
      }}
    >
      <span class="unseen" role="status">
        {status && `Unstick: ${status.title}`}
      </span>
      {status && (
        <div class="pill" data-tone={status.tone}>
          <div class="row">
            <Grip />
            <button
              type="button"
              ref={toggle}
              class="toggle row"
              aria-expanded={isOpen}
              disabled={!live}
              onClick={isOpen ? card.close : card.open}
            >
              <StateIcon state={status.tone} />
              <span class="state-name">{status.title}</span>
              {status.summary && <span class="one-line">{status.summary}</span>}
            </button>
          </div>
          <div class="buttons">
            {live && (
              <PillActions
                {...live}
                page={page}
                isOpen={isOpen}
                onOpen={card.open}
                onChoose={choose}
              />
            )}
          </div>
        </div>
      )}
      <div class="notes">
        <FailureNotice
          server={server}
          onOpen={server.failure?.cause === 'needs-tab' ? undefined : () => open(server.origin)}
        />
        {!live && session?.receipt?.outcome === 'unconfirmed' && <p>{t('note_unconfirmed')}</p>}
        <PageNotes state={state} />
        {live && <SessionNotes {...live} isOpen={isOpen} isInPill={status?.isReceipt ?? false} />}
        {live && page.Notice && <page.Notice {...live} />}
        {live && isOpen && isChoosing && runningActors(live.session).length > 1 && (
          <p role="alert">{t('note_choose')}</p>
        )}
      </div>
      {isOpen && <Card {...live} page={page} />}
    </aside>
  );
}

export function Overlay({ state }: { state: PageState }) {
  const { value: server } = state.server;
  const { value: id } = state.sessionId;
  if (!server || id === undefined) return null;
  const { value: session } = state.session;
  const failure = server.failure ?? session?.failure;
  return <Dock key={id} state={state} server={{ ...server, failure }} session={session} />;
}
