import { useState } from 'preact/hooks';
import { Button, Buttons } from '@/components/common/button';
import { minute } from '@/lib/model/time';
import type { SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t } from '@/lib/platform/i18n';
import { automationId, detailsOf } from '../../details';
import { describeTask, describeWait } from './wait-wording';

const recentMs = 10 * minute;

/** A cancelled wait reads like a failure. This says what it is, and offers a wait that is free. */
export function CancelledWait({ server, session }: SessionProps) {
  const [dismissedId, dismiss] = useState<number | undefined>(undefined);
  const { wait, tasks = [] } = detailsOf(session).contents ?? {};
  const [automation] = session.actors;
  const task = tasks.at(-1);
  const now = describeTask(task, automation?.question !== undefined);
  const ask = commandsFor(server, session);

  if (session.followedEnd) return now ? <p>{now}</p> : null;
  if (session.following) {
    return (
      <div class="row">
        <p class="fill">{t(server.isRelayed ? 'pentagi_watching_here' : 'pentagi_watching')}</p>
        <Button onPress={() => ask.follow()}>{t('pentagi_action_stop_watching')}</Button>
      </div>
    );
  }
  if (wait?.outcome !== 'cancelled' || wait.id === dismissedId) return null;
  const isRunning = automation?.phase === 'running';
  const isCurrent = task?.id === wait.taskId && (isRunning || Date.now() - wait.endedAt < recentMs);
  if (!isCurrent) return null;

  const follow = () => {
    dismiss(wait.id);
    return ask.follow(automationId);
  };
  return (
    <div class="stack">
      <p role="status">
        {describeWait(wait)} {now}
      </p>
      <Buttons>
        {isRunning && (
          <Button look="primary" onPress={follow}>
            {t('pentagi_action_watch')}
          </Button>
        )}
        <Button onPress={() => dismiss(wait.id)}>{t('action_dismiss')}</Button>
      </Buttons>
    </div>
  );
}
