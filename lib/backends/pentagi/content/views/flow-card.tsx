import { useState } from 'preact/hooks';
import type { SessionProps } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { detailsOf, type Task, type WaitReport } from '../../details';
import { flowViews } from './flow-views';
import { describeTask, describeWait } from './wait-wording';

type ViewName = keyof typeof flowViews;

function Wait({ wait, task, isAsking }: { wait: WaitReport; task?: Task; isAsking: boolean }) {
  const isAboutTask = ['run-ended', 'timed-out', 'cancelled'].includes(wait.outcome);
  return (
    <section class="stack" data-wait={wait.outcome}>
      <h3>{t('pentagi_wait_last')}</h3>
      <p>
        {describeWait(wait)} {isAboutTask && describeTask(task, isAsking)}
      </p>
    </section>
  );
}

/** The latest wait, and the five views that an assistant gets from `get_flow_status`. */
export function FlowCard({ session }: SessionProps) {
  const [chosen, choose] = useState<ViewName>('summary');
  const { contents } = detailsOf(session);
  if (!contents) return null;
  const { wait, tasks } = contents;
  const View = flowViews[chosen];
  const task = tasks.find(({ id }) => id === wait?.taskId);
  return (
    <>
      {wait && <Wait wait={wait} task={task} isAsking={!!session.actors[0]?.question} />}
      <section class="stack" data-view={chosen}>
        <div class="flow-views">
          {(Object.keys(flowViews) as ViewName[]).map((name) => (
            <button
              key={name}
              type="button"
              aria-pressed={name === chosen}
              onClick={() => choose(name)}
            >
              {t(`pentagi_view_${name}`)}
            </button>
          ))}
        </div>
        {tasks.length > 0 ? <View {...contents} /> : <p class="faint">{t('pentagi_no_tasks')}</p>}
      </section>
    </>
  );
}
