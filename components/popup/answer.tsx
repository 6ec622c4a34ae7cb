import { useEffect, useState } from 'preact/hooks';
import type { Choice } from '@/lib/model/action';
import type { Form } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { type ActorView, fingerprintOf, requestFor, type SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t, translate } from '@/lib/platform/i18n';
import { ActionButton, Buttons } from '../common/button';

/** A click that comes this soon after another request has taken the last one's place was for the last. */
const readingMs = second;

/** Characters that show as nothing, or reorder the text, could hide a part of a command. */
const visibly = (text: string) =>
  text.replace(/[^\P{C}\n\t]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`);

/** False for a moment after `shown` has changed. */
function useIsSettled(shown: string | undefined) {
  const [settled, setSettled] = useState(shown);
  useEffect(() => {
    const timer = setTimeout(setSettled, readingMs, shown);
    return () => clearTimeout(timer);
  }, [shown]);
  return settled === shown;
}

type Props = SessionProps & { actor: ActorView };

function Choices({
  server,
  session,
  actor,
  form,
  isDisabled,
}: Props & { form: Form; isDisabled: boolean }) {
  const button = (label: string, choice: Choice) => {
    const answer = { shown: fingerprintOf(form), choice };
    const send = () =>
      commandsFor(server, session).startAction({ ...requestFor('answer', session, actor), answer });
    return (
      <ActionButton key={choice} about={session.title} disabled={isDisabled} onPress={send}>
        {label}
      </ActionButton>
    );
  };
  return (
    <Buttons>
      {form.options?.map((option, index) => button(visibly(option), index)) ?? [
        button(t('action_allow'), 'allow'),
        button(t('action_deny'), 'deny'),
      ]}
    </Buttons>
  );
}

/** What an actor asks, with its answers where one click is enough. */
export function Answer(props: Props) {
  const { session, actor } = props;
  const { question } = actor.diagnosis;
  const { form } = question ?? {};
  const isSettled = useIsSettled(form && fingerprintOf(form));
  if (!question || session.failure) return null;
  const text = translate(question.text);
  return (
    <div class="stack answer">
      {!form?.text.startsWith(text.slice(0, 400)) && <p>{text}</p>}
      {form && (form.options ? <p>{visibly(form.text)}</p> : <pre>{visibly(form.text)}</pre>)}
      {form && (
        <Choices {...props} form={form} isDisabled={!isSettled || session.journal !== undefined} />
      )}
      {!form && <p class="faint">{t('popup_answer_in_app')}</p>}
    </div>
  );
}
