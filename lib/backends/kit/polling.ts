import { type Cause, hasCause } from '@/lib/model/failure';
import { type Session, unreadableSession } from '@/lib/model/snapshot';
import { logFailure } from '@/lib/platform/log';

/** For `catch` on a read that only adds detail. */
export const optional = (place: string) => (error: unknown) => void logFailure(place, error);

/** A browser has six connections to a server, and a stop must not wait behind a long list. */
export async function mapFew<Item, Result>(
  items: Iterable<Item>,
  atOnce: number,
  map: (item: Item) => Promise<Result>,
) {
  const results: Result[] = [];
  const queue = [...items].entries();
  const work = async () => {
    for (const [index, item] of queue) results[index] = await map(item);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return results;
}

interface ReadOptions {
  pathOf(id: string): string;
  /** The failures that are the whole server's, and so fail the poll. */
  outages: Cause[];
  atOnce?: number;
}

/** Reads each session once. One that can't be read is offline alone. */
export const readEach = (
  ids: Iterable<string>,
  read: (id: string) => Promise<Session>,
  { pathOf, outages, atOnce = 1 }: ReadOptions,
) =>
  mapFew(new Set(ids), atOnce, (id) =>
    read(id).catch((error) => {
      if (hasCause(error, ...outages)) throw error;
      return unreadableSession(id, pathOf(id), error);
    }),
  );

/** Reads a transcript's end, and less of it if that is too large: messages hold their attachments. */
export const readTail = <Tail>(
  limit: number,
  read: (limit: number) => Promise<Tail>,
): Promise<Tail> =>
  read(limit).catch((error) => {
    if (!hasCause(error, 'too-large') || limit < 3) throw error;
    return readTail(Math.floor(limit / 3), read);
  });
