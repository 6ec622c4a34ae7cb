import type { CreatePage } from '@/lib/content/backend';
import { watchAttempt } from './attempt';
import { badges } from './badges';
import { composer, flowPlaces, openFlowId, positionInView, stopButton } from './dom';
import styles from './views/flow.css?inline';
import { FlowCard } from './views/flow-card';
import { LeftCommand } from './views/left-command';
import { NeverStarted } from './views/never-started';
import { CancelledWait } from './views/wait';

export const createPage: CreatePage = (signal) => {
  const attempt = watchAttempt(signal);
  return {
    sessionId: openFlowId,
    actorInView({ actors }) {
      const position = positionInView();
      return position === undefined ? undefined : actors[position]?.id;
    },
    otherSessionIds: () => [...new Set(flowPlaces().map(({ flowId }) => flowId))],
    isBusy: () => document.querySelector(stopButton) !== null,
    // A guest's id is 0.
    user: () => String(JSON.parse(localStorage.auth).user.id || '') || undefined,
    styles,
    composer,
    badges,
    Details: FlowCard,
    Notice: (props) => (
      <>
        <NeverStarted {...props} attempt={attempt} />
        <LeftCommand {...props} />
        <CancelledWait {...props} />
      </>
    ),
  };
};
