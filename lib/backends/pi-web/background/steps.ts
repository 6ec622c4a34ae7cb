import { type Message, msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { PlanContext, Step } from '@/lib/watch/actions/plan';
import { companionOffer, installRoundTrips } from './companion-client';
import type { Server } from './server';

export type PiPlanContext = PlanContext & Server;

/** A step that applies where Unstick's own companion is there to be commanded. */
export const companionStep = (
  { request, companion }: PiPlanContext,
  step: Pick<Step, 'id' | 'label' | 'run' | 'repeatable'>,
): Step => ({
  ...step,
  deadlineMs: 15 * second,
  roundTrips: 10,
  verifyMs: 3 * second,
  applies: (signal) => companion.isReady(request.sessionId, signal),
});

/** Installs or updates the companion, if the plan's last look has found none that it can use. */
export function installStep(
  { companion }: PiPlanContext,
  goal: 'stop' | 'repair',
  warnings: Message[] = [],
): Step {
  return {
    id: 'install',
    label: msg('pi_step_install'),
    deadlineMs: 30 * second,
    roundTrips: installRoundTrips,
    repeatable: true,
    applies: () => !companion.isOwn && !companion.isNewer,
    // What is on the server is not yet known when the plan is made.
    get consent() {
      return {
        explanation: [
          msg(goal === 'stop' ? 'pi_consent' : 'pi_repair_consent'),
          companion.notice?.text ?? companionOffer.explanation,
          ...warnings,
        ],
        accept: msg(`pi_${companion.isInstalled ? 'update' : 'install'}_and_${goal}`),
        source: companionOffer.source,
      };
    },
    run: (signal) => companion.install(signal),
  };
}
