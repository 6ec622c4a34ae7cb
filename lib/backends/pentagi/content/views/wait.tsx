import { signal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import { FollowButton, willTellText } from '@/components/common/action-buttons';
import { Button } from '@/components/common/button';
import { dismiss, isDismissed } from '@/lib/content/dismissed';
import { duration, minute } from '@/lib/model/time';
import type { SessionProps, SessionView } from '@/lib/model/views';
import { snake, t } from '@/lib/platform/i18n';
import { detailsOf, type Task, type WaitReport } from '../../details';

/** The notice takes room from the messages, so it hides by itself. The card still shows the outcome. */
const noticeMs = 2 * minute;

const isCardOpen = signal(false);

const dismissalKey = ({ id }: WaitReport) => `wait ${id}`;

/** PentAGI says "completed" however the run ended, so this goes by the task itself. */
function describeTask(task: Task | undefined, { actors }: SessionView) {
  if (!task) return '';
  const fate = task.status === 'waiting' && actors[0]?.question ? 'asking' : task.status;
  return t(`pentagi_task_${fate}`, task.title, task.result).trim();
}

function describeWait({ outcome, limitMs, result }: WaitReport) {
  if (outcome === 'other') return result;
  return t(`pentagi_wait_${snake(outcome)}`, outcome === 'failed' ? result : duration(limitMs));
}

/** The card's account of the latest wait. */
export function LastWait({ session }: SessionProps) {
  useLayoutEffect(() => {
    isCardOpen.value = true;
    return () => {
      isCardOpen.value = false;
    };
  }, []);
  const { wait, tasks = [] } = detailsOf(session).contents ?? {};
  if (!wait) return null;
  const isAboutTask = ['run-ended', 'timed-out', 'cancelled'].includes(wait.outcome);
  const task = tasks.find(({ id }) => id === wait.taskId);
  return (
    <section class="stack" data-wait={wait.outcome}>
      <h3>{t('pentagi_wait_last')}</h3>
      <p>
        {describeWait(wait)} {isAboutTask && describeTask(task, session)}
      </p>
    </section>
  );
}

/** A cancelled wait reads like a failure. One line says that it isn't, while the card is closed. */
export function CancelledWait(props: SessionProps) {
  const { server, session } = props;
  const { wait, tasks = [] } = detailsOf(session).contents ?? {};
  const task = tasks.at(-1);
  if (session.awaitedEnd) return task ? <p>{describeTask(task, session)}</p> : null;
  if (wait?.outcome !== 'cancelled' || task?.id !== wait.taskId || isCardOpen.value) return null;
  if (Date.now() - wait.endedAt > noticeMs) return null;

  if (isDismissed(dismissalKey(wait)) && !session.tellWhenDone) return null;
  const [automation] = session.actors;
  return (
    <div class="row">
      <p class="fill" role="status">
        {session.tellWhenDone ? willTellText(server) : t('pentagi_wait_cancelled_short')}
      </p>
      <div class="buttons">
        {automation && <FollowButton {...props} actor={automation} />}
        {!session.tellWhenDone && (
          <Button onPress={() => dismiss(dismissalKey(wait))}>{t('action_dismiss')}</Button>
        )}
      </div>
    </div>
  );
}
