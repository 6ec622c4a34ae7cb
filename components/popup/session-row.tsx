import { isAtRest } from '@/lib/model/states';
import { duration } from '@/lib/model/time';
import type { SessionProps } from '@/lib/model/views';
import {
  type ActorView,
  requestFor,
  runningActors,
  stopTargetOf,
  worstActor,
} from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { stateName, t, translate } from '@/lib/platform/i18n';
import { sendMessage } from '@/lib/platform/messages';
import { Button, Buttons } from '../common/button';
import { AutoStopNotice } from '../common/notices';
import { tickingNow } from '../common/now';
import { ConsentRequest, remarksOf } from '../common/receipt';
import { StateIcon } from '../common/state-icon';
import { headlineOf, joined, summaryOf } from '../common/wording';

/** A new tab would open under the usual login, so a separate one is reached only by its own tabs. */
export const canOpen = ({ cookieStore, failure }: SessionProps['server']) =>
  cookieStore === undefined || failure?.cause !== 'needs-tab';

export const placeName = ({ appName, origin, cookieStore }: SessionProps['server']) =>
  joined(appName, new URL(origin).host, cookieStore && t('popup_other_login'));

/** One button, or where the owner of the hang is not clear, one for each actor that runs. */
function StopButtons({ server, session }: SessionProps) {
  if (session.journal || server.failure || session.receipt?.consent) return null;
  const target = stopTargetOf(session);
  const label = ({ name }: ActorView) =>
    joined(t('action_stop'), !target && name && translate(name));
  return (target ? [target] : runningActors(session)).map((actor) => (
    <Button
      key={actor.id}
      look={actor.diagnosis.state === 'stuck' ? 'danger' : undefined}
      about={session.title}
      onPress={() => commandsFor(server, session).startAction(requestFor('stop', session, actor))}
    >
      {label(actor)}
    </Button>
  ));
}

function summary({ session }: SessionProps) {
  const step = session.journal?.steps.at(-1);
  if (session.state === 'stopping') return step && translate(step.label);
  if (session.state === 'offline' || isAtRest(session.state)) return undefined;
  const lead = worstActor(session);
  const { question } = lead.diagnosis;
  if (!question) return summaryOf(lead, tickingNow);
  const since = session.timeline.at(-1)?.at;
  return joined(since !== undefined && duration(tickingNow() - since), translate(question.text));
}

export function SessionRow(props: SessionProps) {
  const { server, session } = props;
  const { id, path, state, title, receipt } = session;
  const goTo = () =>
    sendMessage('goTo', { server: server.key, origin: server.origin, sessionId: id, path });
  return (
    <li class="session stack" data-session={id} data-state={state} data-tone={state}>
      <div>
        <h2 class="one-line">{title}</h2>
        <div class="row">
          <StateIcon state={state} />
          <span class="state-name">{stateName(state)}</span>
          <span class="faint one-line">{summary(props)}</span>
        </div>
      </div>
      <AutoStopNotice {...props} />
      {receipt && (
        <p role="status">
          <strong>{t('sentence', headlineOf(receipt))}</strong> {remarksOf(receipt).join(' ')}
        </p>
      )}
      {receipt?.consent && <ConsentRequest {...props} consent={receipt.consent} />}
      {session.hasPromptsToHandBack && <p>{t('popup_prompts')}</p>}
      <div class="row foot">
        <span class="faint fill one-line">{placeName(server)}</span>
        <Buttons>
          {canOpen(server) && (
            <Button about={title} onPress={goTo}>
              {t('action_go_to')}
            </Button>
          )}
          <StopButtons {...props} />
        </Buttons>
      </div>
    </li>
  );
}
