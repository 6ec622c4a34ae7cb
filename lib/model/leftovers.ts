import type { SessionView } from './views';

/** All that the user has been shown as going on after a stop. Nothing else can be ended. */
export const listedLeftovers = ({ receipt, actors }: SessionView) => [
  ...(receipt?.leftovers ?? []),
  ...actors.flatMap(({ lastStop }) => lastStop?.leftovers ?? []),
];
