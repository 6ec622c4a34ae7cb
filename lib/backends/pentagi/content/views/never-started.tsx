import { Button, Buttons } from '@/components/common/button';
import { ConfirmedButton } from '@/components/overlay/confirmed-button';
import { msg } from '@/lib/model/message';
import type { SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { automationId, detailsOf, type Remedy } from '../../details';
import type { Attempt } from '../attempt';

function RemedyButton({
  server,
  session,
  remedy,
  input,
}: SessionProps & { remedy: Remedy; input?: string }) {
  const label = t(`pentagi_action_${remedy}`);
  const request = { action: remedy, sessionId: session.id, actorId: automationId, input };
  const start = () => commandsFor(server, session).startAction(request);
  if (input?.trim() === '') {
    return (
      <Button disabled onPress={start}>
        {label}
      </Button>
    );
  }
  const confirm = msg(`pentagi_confirm_${remedy}`, session.id, detailsOf(session).provider ?? '');
  return <ConfirmedButton label={label} confirm={confirm} onConfirmed={start} />;
}

/** Warns before an assistant is attached, explains the app's toast after, and offers remedies. */
export function NeverStarted({ attempt, ...props }: SessionProps & { attempt: Attempt }) {
  const { session } = props;
  const { status, isStartable, isSetUpOver, successorId } = detailsOf(session);
  const { value: wasRefused } = attempt.wasRefused;
  const hasNeverStarted = wasRefused || session.actors[0]?.phase === 'never-started';
  const link = successorId !== undefined && (
    <p>
      <a href={`/flows/${successorId}?tab=assistant`}>{t('pentagi_open_fresh', successorId)}</a>
    </p>
  );
  if (status === 'deleted') return link || null;
  if (status !== 'created' || !hasNeverStarted) return null;
  if (session.journal) return <p>{t('pentagi_stay')}</p>;

  // A set-up that only seems to be over may just be slow.
  const isCertain = wasRefused || isSetUpOver;
  if (link && !isCertain) return link;
  if (link) {
    return (
      <div class="stack">
        {link}
        <Buttons>
          <RemedyButton {...props} remedy="discard" />
        </Buttons>
      </div>
    );
  }

  const { value: input } = attempt.typed;
  const verdict = isCertain ? 'pentagi_never_started' : 'pentagi_probably_never_started';
  return (
    <div class="stack">
      <p role="status">{t(wasRefused ? 'pentagi_toast' : verdict, session.id)}</p>
      <label class="prompt">
        <span class="faint">{t('pentagi_request')}</span>
        <textarea
          rows={2}
          value={input}
          onInput={({ currentTarget }) => {
            attempt.typed.value = currentTarget.value;
          }}
        />
      </label>
      <Buttons>
        <RemedyButton {...props} remedy="fresh" input={input} />
        {isStartable && <RemedyButton {...props} remedy="start" input={input} />}
        {isCertain && <RemedyButton {...props} remedy="discard" />}
      </Buttons>
    </div>
  );
}
