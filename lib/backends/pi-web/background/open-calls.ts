import type { Activity } from './activity';
import { type PiCall, toCall, withUpdate } from './calls';
import type { PiEvent } from './events';

/** A run's calls that are out: by its stream, and by its transcript where that is all there is. */
export class OpenCalls {
  /** As first seen. */
  private known = new Map<string, PiCall>();
  /** Open in the transcript, though the stream began without them. Older releases replay none. */
  private unreplayed = new Map<string, PiCall>();
  private wasBatchMissed = false;
  /** The last message's calls that were heard to end. */
  private readonly ended = new Set<string>();

  get withoutReplay() {
    return [...this.unreplayed.values()];
  }

  /** A finished call has no result until its whole batch ends, so some of these may be over. */
  get isInDoubt() {
    return this.wasBatchMissed && this.unreplayed.size > 1;
  }

  list(recorded: PiCall[], activity: Activity | undefined): PiCall[] {
    if (!activity) return recorded.map((call) => this.known.get(call.id) ?? call);
    const streamed = [...activity.calls].map(([id, live]) => {
      const record = recorded.find((open) => open.id === id);
      const call = this.known.get(id) ?? record ?? toCall(id, live.tool, live.args, Date.now());
      return withUpdate(call, live);
    });
    return [...this.withoutReplay.filter(({ id }) => !activity.calls.has(id)), ...streamed];
  }

  beginLook(replay: PiEvent[]) {
    for (const event of replay) {
      if (event.type === 'tool_execution_start') this.unreplayed.clear();
      if (event.type === 'tool_execution_end') this.end(event.toolCallId);
    }
  }

  /**
   * Adds the calls that the replay left out, and fixes each call's start, so that the next look
   * doesn't move it. `wasLive` if a stream showed all that happened up to this look.
   */
  endLook(recorded: PiCall[], activity: Activity | undefined, wasLive: boolean) {
    const open = recorded.filter(({ id }) => !this.ended.has(id));
    const seen = open.filter(({ id }) => this.known.has(id));
    const kept = open.filter(({ id }) => this.unreplayed.has(id));
    const wasWatched = wasLive && seen.length > 0;
    const missing = activity?.isEmpty ? (wasWatched ? seen : open) : kept;
    this.unreplayed = new Map(missing.map((call) => [call.id, this.known.get(call.id) ?? call]));
    if (!wasWatched) this.wasBatchMissed = this.unreplayed.size > 1;
    this.known = new Map(this.list(recorded, activity).map((call) => [call.id, call]));
  }

  /** What only a stream that was open at the time can know. */
  applyLive(event: PiEvent) {
    if (event.type === 'tool_execution_start') {
      const { toolCallId: id, toolName: tool, args } = event;
      this.known.set(id, toCall(id, tool, args, Date.now()));
    } else if (event.type === 'tool_execution_end') {
      this.end(event.toolCallId);
    } else if (event.type === 'message_start') {
      this.wasBatchMissed = false;
      this.unreplayed.clear();
      this.ended.clear();
    } else if (event.type === 'whole_message' && event.message.whole?.toolCallId) {
      this.end(event.message.whole.toolCallId);
    }
  }

  private end(id: string) {
    this.ended.add(id);
    this.known.delete(id);
    this.unreplayed.delete(id);
  }
}
