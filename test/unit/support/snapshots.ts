import { thresholdsOn } from '@/lib/storage/thresholds';

export const settings = { thresholds: { slowS: 120, stuckS: 300 }, tools: {}, sites: {} };
export const thresholdsFor = thresholdsOn(settings, 'http://localhost');

export const call = (more) => ({ id: 'c1', tool: 'bash', args: '', startedAt: 0, ...more });

export const actor = (more) => ({
  id: 's',
  phase: 'running',
  runId: 'run 1',
  calls: [call()],
  progress: { at: 0 },
  ...more,
});

export const session = (more) => ({
  id: 's',
  title: 'A session',
  path: '/',
  actors: [actor(more)],
});
