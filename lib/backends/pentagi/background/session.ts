import { clip } from '@/lib/model/message';
import type { Session } from '@/lib/model/snapshot';
import { automationId, type FlowDetails, type Step } from '../details';
import { assistantsOf, automationOf, type LocalTime } from './actors';
import type { FlowRecord } from './rows';
import { hasContainer } from './set-up';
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

interface Extras {
  isShown: boolean;
  successorId?: number;
}

export function toSession(record: FlowRecord, local: LocalTime, extras: Extras) {
  const { id, title, status, provider } = record.flow;
  return {
    id: String(id),
    title: `#${id} ${title}`,
    path: `/flows/${id}`,
    actors: [automationOf(record, local, Date.now()), ...assistantsOf(record, local)],
    details: {
      status,
      provider: provider.name,
      hasContainer: hasContainer(record),
      listsCalls: record.openCalls !== undefined,
      successorId: extras.successorId,
      contents: extras.isShown ? contentsOf(record, local) : undefined,
    },
  } satisfies Session<FlowDetails>;
}

export const deletedSession = (id: string): Session<FlowDetails> => ({
  id,
  title: `#${id}`,
  path: '/flows',
  actors: [{ id: automationId, phase: 'finished', calls: [], progress: {} }],
  details: { status: 'deleted', provider: '', hasContainer: false, listsCalls: false },
});
