import { runningActors } from '../../watch/lead';
import type { SessionView } from '../../watch/view';
import type { CreatePage } from '../types';
import { watchAttempt } from './attempt';
import { badges } from './badges';
import { automationId } from './details';
import { assistantPosition, composer, flowPlaces, openFlowId, stopButton } from './dom';
import { CancelledWait } from './views/cancelled-wait';
import { FlowCard } from './views/flow-card';
import { NeverStarted } from './views/never-started';

/** The one button stops the automation or the chosen assistant, depending on its tab. */
function stopTarget(event: Event, session?: SessionView) {
  // A key that presses the button makes a click too.
  const isClick = event.type === 'click' && event.target instanceof Element;
  const button = isClick ? (event.target as Element).closest(stopButton) : null;
  if (!button || !session) return undefined;
  const position = assistantPosition(button);
  if (position === undefined) return automationId;
  const running = runningActors(session).filter(({ id }) => id !== automationId);
  return (running.length === 1 ? running[0] : session.actors[position])?.id;
}

const createPage: CreatePage = (signal) => {
  const attempt = watchAttempt(signal);
  return {
    sessionId: openFlowId,
    otherSessionIds: () => [...new Set(flowPlaces().map(({ flowId }) => flowId))],
    isBusy: () => document.querySelector(stopButton) !== null,
    stopTarget,
    composer,
    badges,
    Details: FlowCard,
    Notice: (props) => (
      <>
        <NeverStarted {...props} attempt={attempt} />
        <CancelledWait {...props} />
      </>
    ),
  };
};

export default createPage;
