import { duration } from '@/lib/model/time';
import { t } from '@/lib/platform/i18n';
import type { Task, WaitReport } from '../../details';

/** PentAGI says "completed" however the run ended, so this goes by the task itself. */
export function describeTask(task: Task | undefined, isAsking: boolean) {
  if (!task) return '';
  const fate = task.status === 'waiting' && isAsking ? 'asking' : task.status;
  return t(`pentagi_task_${fate}`, task.title, task.result).trim();
}

export function describeWait({ outcome, limitMs, result }: WaitReport) {
  switch (outcome) {
    case 'run-ended':
      return t('pentagi_wait_run_ended');
    case 'timed-out':
      return t('pentagi_wait_timed_out', duration(limitMs));
    case 'nothing-running':
      return t('pentagi_wait_nothing_running');
    case 'no-tasks':
      return t('pentagi_wait_no_tasks');
    case 'cancelled':
      return t('pentagi_wait_cancelled');
    case 'failed':
      return t('pentagi_wait_failed', result);
    case 'other':
      return result;
  }
}
