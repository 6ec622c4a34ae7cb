import { clip } from '@/lib/model/message';
import { line } from '@/lib/model/sanitize';
import { idleActor, type Session, unreadableSession } from '@/lib/model/snapshot';
import { automationId, type FlowDetails, type Step } from '../details';
import type { FlowRecord, LocalTime } from './rows';
import { reportWait } from './waits';

const toStep = ({ id, title, status, result }: Step): Step => ({
  id,
  status,
  title: clip(title, 120),
  result: clip(result, 600),
});

const contentsOf = (record: FlowRecord, local: LocalTime): FlowDetails['contents'] => ({
  tasks: record.tasks.map((task) => ({
    ...toStep(task),
    subtasks: task.subtasks
      .toSorted((a, b) => a.id - b.id)
      .map((subtask) => ({ ...toStep(subtask), description: clip(subtask.description, 200) })),
  })),
  messages: record.messages
    .map(({ id, message, subtask_id }) => ({ id, text: clip(message, 300), subtaskId: subtask_id }))
    .reverse(),
  wait: reportWait(record, local),
});

/** Titles are often alike, and the app's lists go by number. */
const titleOf = (id: number, title = '') => `#${id} ${title}`.trim();

export function toSession(
  record: FlowRecord,
  actors: Session['actors'],
  local: LocalTime,
  successorId?: number,
) {
  const { id, title, status, provider, terminals } = record.flow;
  return {
    id: String(id),
    title: titleOf(id, title),
    path: `/flows/${id}`,
    actors,
    details: {
      status,
      provider: provider.name,
      container: line(terminals.find(({ connected }) => connected)?.name ?? '', 120) || undefined,
      isStartable: record.setUp?.isStartable,
      isSetUpOver: record.setUp?.state === 'over',
      listsCalls: record.openCalls !== undefined,
      successorId,
      contents: record.isShown ? contentsOf(record, local) : undefined,
    },
  } satisfies Session<FlowDetails>;
}

export const deletedSession = (id: number, successorId?: number): Session<FlowDetails> => ({
  id: String(id),
  title: titleOf(id),
  path: '/flows',
  actors: [idleActor(automationId, 'finished')],
  details: { status: 'deleted', provider: '', listsCalls: false, successorId },
});

export const unreadableFlow = (id: number, error: unknown, title?: string): Session => ({
  ...unreadableSession(String(id), `/flows/${id}`, error),
  title: titleOf(id, title),
});
