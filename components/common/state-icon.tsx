import type { State } from '@/lib/model/states';

const ring = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5';
const spinner = 'M8 1.75A6.25 6.25 0 1 1 1.75 8';

/** A shape of its own for each state, so that none is told by colour alone. */
const paths: Record<State, string> = {
  idle: ring,
  working: spinner,
  stopping: `${spinner}M6.5 6.5h3v3h-3z`,
  waiting: 'M4 2h8M4 14h8M5 2v2.5L11 11.5V14M11 2v2.5L5 11.5V14',
  'needs-you': `${ring}M6.3 6.4a1.75 1.75 0 1 1 1.7 2.1M8 11v.1`,
  slow: `${ring}M8 4.75V8l2.25 1.5`,
  stuck: 'M8 2 14.5 13.5h-13zM8 6.5V9M8 11.2v.1',
  interrupted: `${ring}M6.5 5.75v4.5M9.5 5.75v4.5`,
  'never-started': `${ring}M5.5 8h5`,
  finished: `${ring}M5.5 8.2l1.8 1.8 3.2-3.7`,
  failed: `${ring}M6 6l4 4M10 6l-4 4`,
  offline: `${ring}M3.75 12.25l8.5-8.5`,
};

export const StateIcon = ({ state }: { state: State }) => (
  <svg class="icon" data-tone={state} viewBox="0 0 16 16" aria-hidden="true">
    <path d={paths[state]} />
  </svg>
);
