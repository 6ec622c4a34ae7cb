import { minute } from '@/lib/model/time';
import type { Client, Listed } from './client';

/** What the sidebar writes in a row's `title`. */
const rowTitleOf = ({ id, name, firstMessage }: Listed) =>
  name || firstMessage?.slice(0, 50) || id.slice(0, 12);

/** The sessions' titles and folders. The list grows with every session, so it is seldom read. */
export class SessionIndex {
  private listed = new Map<string, Listed>();
  private version: unknown;
  private readAt = 0;
  private readonly missed = new Set<string>();

  constructor(private readonly client: Client) {}

  async cover(ids: string[], version: unknown, isAnyRunning: boolean) {
    const missing = ids.filter((id) => !this.listed.get(id)?.firstMessage);
    const hasChanged = version !== this.version;
    const isOld = isAnyRunning && Date.now() - this.readAt > minute;
    const hasNewcomer = missing.some((id) => !this.missed.has(id));
    if (!hasNewcomer && !(hasChanged && (isOld || missing.length > 0))) return;

    this.version = version;
    this.readAt = Date.now();
    this.missed.clear();
    for (const id of missing) this.missed.add(id);
    // Titles are a nicety. If the server is in failure, the status reading says so.
    const sessions = await this.client.list().catch(() => undefined);
    if (sessions) this.listed = new Map(sessions.map((session) => [session.id, session]));
  }

  cwd(id: string) {
    return this.listed.get(id)?.cwd;
  }

  title(id: string) {
    const { name, firstMessage } = this.listed.get(id) ?? {};
    return name || firstMessage || id.slice(0, 12);
  }

  /** Rows carry no id, so one can be told for sure only by a title that no other session has. */
  uniqueRowTitle(id: string) {
    const session = this.listed.get(id);
    if (!session) return undefined;
    const title = rowTitleOf(session);
    const namesakes = [...this.listed.values()].filter((other) => rowTitleOf(other) === title);
    return namesakes.length === 1 ? title : undefined;
  }
}
