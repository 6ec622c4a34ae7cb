import type { Totals } from '@/lib/model/totals';
import type { Client, Conversation, Event } from './client';

// OpenHands has no id for a run, so the state update that began it serves as one.

/** A step is three events, so this shows three rounds of four calls. */
const tailLength = 40;
/** The server's filter takes a class's full name. Each step leaves one of these. */
const stateUpdate = 'openhands.sdk.event.conversation_state.ConversationStateUpdateEvent';
const mostPages = 10;

export interface Reading {
  events: Event[];
  /** The last one, even once it is over. Usage is counted only for the whole conversation. */
  run?: { start: Event; usedBefore: Totals };
}

export const isStatus = ({ key }: Event) => key === 'execution_status';
const isMark = (event: Event) => isStatus(event) || event.key === 'last_user_message_id';

/** An approval sets `running` too, but its run goes on. Only the mark before it tells them apart. */
export const runStarts = (events: Event[], isWhole = events.length < tailLength) =>
  events.filter(isMark).filter(({ value }, at, marks) => {
    const before = marks[at - 1];
    return value === 'running' && (before ? before.value !== 'waiting_for_confirmation' : isWhole);
  });

/** Reads a conversation's end. It looks further back for the run's start only after a gap. */
export async function readEnd(client: Client, { id, stats }: Conversation, last: Reading) {
  const events = (await client.events(id, { limit: `${tailLength}` })).items.reverse();
  const firstMark = events.find(isMark);
  let pageId = (firstMark?.value === 'running' ? firstMark : events[0])?.id;
  const followsOn = last.events.some((event) => event.id === pageId);
  let [searched, isWhole] = [events, events.length < tailLength];
  let start = runStarts(events).at(-1) ?? (followsOn ? last.run?.start : undefined);
  for (let pages = 0; !start && !followsOn && !isWhole && pages < mostPages; pages++) {
    const page = await client.events(id, { kind: stateUpdate, page_id: pageId ?? '' });
    searched = [...page.items.reverse(), ...(pages > 0 ? searched : [])];
    [pageId, isWhole] = [page.next_page_id, !page.next_page_id];
    start = runStarts(searched, isWhole).at(-1);
  }
  if (!start || start.id === last.run?.start.id) return { events, run: start && last.run };
  const used = searched.slice(0, searched.indexOf(start)).findLast(({ key }) => key === 'stats');
  const unknown = isWhole ? {} : { ...stats, isPartial: true };
  return {
    events,
    run: { start, usedBefore: typeof used?.value === 'object' ? used.value : unknown },
  };
}
