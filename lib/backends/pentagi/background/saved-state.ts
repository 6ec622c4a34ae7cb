import * as v from 'valibot';
import type { Host } from '@/lib/watch/backend';

const mostKept = 50;

const schema = v.object({
  /** Each never-started flow that was replaced, and the one that was made in its place. */
  successors: v.array(v.tuple([v.number(), v.number()])),
  deleted: v.array(v.number()),
});

/** What the remedies did that the server doesn't record. It outlives the worker. */
export class SavedState {
  private state: v.InferOutput<typeof schema>;

  constructor(private readonly host: Host) {
    this.state = v.is(schema, host.savedState) ? host.savedState : { successors: [], deleted: [] };
  }

  successorOf(flowId: number) {
    return this.state.successors.findLast(([id]) => id === flowId)?.[1];
  }

  isDeleted(flowId: number) {
    return this.state.deleted.includes(flowId);
  }

  noteSuccessor(flowId: number, successorId: number) {
    const successors = this.state.successors.concat([[flowId, successorId]]).slice(-mostKept);
    return this.save({ ...this.state, successors });
  }

  async noteDeleted(flowId: number) {
    if (this.isDeleted(flowId)) return;
    await this.save({ ...this.state, deleted: [...this.state.deleted, flowId].slice(-mostKept) });
  }

  private save(state: typeof this.state) {
    this.state = state;
    return this.host.saveState(state);
  }
}
