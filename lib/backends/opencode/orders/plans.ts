import type { Session } from '../../../session/snapshot';
import { clearPlan, repairPlan } from './repair';
import type { Scene } from './scene';
import { skipPlan } from './skip';
import { stopPlan } from './stop';

export function planFor(scene: Scene, session: Session) {
  const { action } = scene.order;
  if (action === 'stop') return stopPlan(scene, session);
  if (action === 'skip') return skipPlan(scene, session);
  if (action === 'repair') return repairPlan(scene);
  if (action === 'clear') return clearPlan(scene);
  throw new Error(`OpenCode has no action "${action}"`);
}
