/** Worst first. */
const ranking = [
  'stopping',
  'stuck',
  'needs-you',
  'offline',
  'slow',
  'never-started',
  'interrupted',
  'waiting',
  'working',
  'failed',
  'idle',
  'finished',
] as const;

export type State = (typeof ranking)[number];

export const worstFirst = (a: { state: State }, b: { state: State }) =>
  ranking.indexOf(a.state) - ranking.indexOf(b.state);

export const worstOf = <Item extends { state: State }>(items: Item[]) =>
  items.reduce((worst, item) => (worstFirst(item, worst) < 0 ? item : worst));

export const isAlarm = (state: State) => state === 'stuck' || state === 'needs-you';

/** Nothing runs, and nothing is asked of the user. */
export const isAtRest = (state: State) =>
  state === 'idle' || state === 'finished' || state === 'failed';
