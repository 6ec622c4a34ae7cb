import { joined } from '@/components/common/wording';
import { t } from '@/lib/platform/i18n';
import type { FlowDetails, Status, Step, Task } from '../../details';

type Contents = NonNullable<FlowDetails['contents']>;

const tones = {
  running: 'working',
  waiting: 'idle',
  created: 'idle',
  finished: 'finished',
  failed: 'failed',
} satisfies Record<Status, string>;

const subtasksOf = (tasks: Task[]) => tasks.flatMap(({ subtasks }) => subtasks);
const isActive = ({ status }: Step) => status === 'running' || status === 'waiting';

function Steps({ steps }: { steps: (Step & { description?: string })[] }) {
  if (steps.length === 0) return <p class="faint">{t('pentagi_none')}</p>;
  return (
    <ol class="flow-steps">
      {steps.map(({ id, title, status, result, description }) => (
        <li key={id} data-tone={tones[status]}>
          <p>{title}</p>
          <span class="state-name">{t(`pentagi_status_${status}`)}</span>
          {(result || description) && <p class="faint">{result || description}</p>}
        </li>
      ))}
    </ol>
  );
}

function countsOf(steps: Step[]) {
  const counts = (Object.keys(tones) as Status[]).map((status) => {
    const { length } = steps.filter((step) => step.status === status);
    return length > 0 && `${length} ${t(`pentagi_status_${status}`)}`;
  });
  return joined(...counts) || t('pentagi_none');
}

function Summary({ tasks }: Contents) {
  const subtasks = subtasksOf(tasks);
  const active = [tasks.findLast(isActive)?.title, subtasks.findLast(isActive)?.title];
  const facts = [
    [t('pentagi_view_tasks'), countsOf(tasks)],
    [t('pentagi_view_subtasks'), countsOf(subtasks)],
    [t('pentagi_active'), active.filter(Boolean).join(' › ') || t('pentagi_none')],
  ];
  return (
    <dl class="flow-facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt class="faint">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Running({ tasks, messages }: Contents) {
  const subtask = subtasksOf(tasks).find(isActive);
  if (!subtask) return <p class="faint">{t('pentagi_nothing_runs')}</p>;
  return (
    <>
      <Steps steps={[subtask]} />
      <ol class="flow-messages" aria-label={t('pentagi_messages')}>
        {messages
          .filter(({ subtaskId, text }) => subtaskId === subtask.id && text)
          .map(({ id, text }) => (
            <li key={id}>{text}</li>
          ))}
      </ol>
    </>
  );
}

export const flowViews = {
  summary: Summary,
  tasks: ({ tasks }: Contents) => <Steps steps={tasks} />,
  subtasks: ({ tasks }: Contents) => <Steps steps={subtasksOf(tasks)} />,
  running: Running,
  planned: ({ tasks }: Contents) => (
    <Steps steps={subtasksOf(tasks).filter(({ status }) => status === 'created')} />
  ),
};
