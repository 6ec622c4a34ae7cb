import { optional } from '@/lib/backends/kit/polling';
import { minute, second } from '@/lib/model/time';
import type { Client, SessionInfo } from './client';

/** What pi-web lists for a session whose first prompt it doesn't have yet. */
const noFirstMessage = '(no messages)';
const listGapMs = minute;
/** For a list that is long, or that could not be read. */
const costlyListGapMs = 15 * minute;
const longList = 300;
const lookupGapMs = 4 * second;
const lookupsPerPoll = 10;
const mostEarlyTries = 2;

/** What the sidebar writes in a row's `title`. */
const rowTitleOf = ({ id, name, firstMessage }: SessionInfo) =>
  name || firstMessage?.slice(0, 50) || id.slice(0, 12);

/** The sessions' titles and folders. They only add detail, so nothing here throws. */
export class SessionIndex {
  private sessions = new Map<string, SessionInfo>();
  private hasList = false;
  private version: unknown;
  private nextListAt = 0;
  private earlyTries = new Map<string, number>();
  private readonly lookedUpAt = new Map<string, number>();

  constructor(private readonly client: Client) {}

  /** The list grows with every session, so it is seldom read, and newcomers are looked up alone. */
  async update(ids: string[], version: unknown, isAnyRunning: boolean) {
    const isWanted = this.hasList ? isAnyRunning && version !== this.version : ids.length > 0;
    if (isWanted && Date.now() >= this.nextListAt) {
      this.version = version;
      await this.readList();
    }
    for (const id of this.lookedUpAt.keys()) if (!ids.includes(id)) this.lookedUpAt.delete(id);
    const triedAt = (id: string) => this.lookedUpAt.get(id) ?? 0;
    const untitled = ids
      .filter((id) => !this.knownTitle(id) && Date.now() - triedAt(id) >= lookupGapMs)
      .sort((a, b) => triedAt(a) - triedAt(b));
    for (const id of untitled.slice(0, lookupsPerPoll)) if (!(await this.lookUp(id))) break;
  }

  /** A new session may ask or hang before the next poll, and its notification needs a title. */
  async lookUpNew(ids: string[]) {
    const tries = (id: string) => this.earlyTries.get(id) ?? 0;
    this.earlyTries = new Map(ids.map((id) => [id, tries(id)]));
    const id = ids.find((id) => !this.knownTitle(id) && tries(id) < mostEarlyTries);
    if (id === undefined) return;
    this.earlyTries.set(id, tries(id) + 1);
    await this.lookUp(id);
  }

  title(id: string) {
    return this.knownTitle(id) ?? id.slice(0, 12);
  }

  knownFolder(id: string) {
    return this.sessions.get(id)?.cwd;
  }

  /** Those of the `running` sessions that are subagents of `parentIds`, at any depth. */
  async subagentsOf(parentIds: string[], running: string[]) {
    const unknown = running.filter((id) => !this.sessions.has(id)).slice(-lookupsPerPoll);
    for (const id of unknown) await this.lookUp(id);
    const family = new Set(parentIds);
    for (const parentId of family) {
      for (const id of running) {
        if (this.sessions.get(id)?.relation?.parentSessionId === parentId) family.add(id);
      }
    }
    return [...family]
      .slice(parentIds.length)
      .map((id) => ({ id, name: this.sessions.get(id)?.relation?.description ?? this.title(id) }));
  }

  /** The folder of that session, or else of any: pi-web answers for its projects' folders only. */
  async folder(id?: string) {
    const known = () => this.sessions.get(id ?? '') ?? this.sessions.values().next().value;
    if (!known() && id) await this.lookUp(id);
    else if (!known() && (this.hasList || Date.now() >= this.nextListAt)) await this.readList();
    return known()?.cwd;
  }

  /** Rows carry no id, so one can be told for sure only by a title that no other session has. */
  uniqueRowTitle(id: string) {
    const session = this.sessions.get(id);
    if (!session || !this.hasList) return undefined;
    const title = rowTitleOf(session);
    const namesakes = [...this.sessions.values()].filter((other) => rowTitleOf(other) === title);
    return namesakes.length === 1 ? title : undefined;
  }

  private knownTitle(id: string) {
    const { name, firstMessage } = this.sessions.get(id) ?? {};
    return name || (firstMessage !== noFirstMessage && firstMessage) || undefined;
  }

  private async readList() {
    const list = await this.client.list().catch(optional('session list'));
    const isCostly = list ? list.length > longList : this.nextListAt > 0;
    this.nextListAt = Date.now() + (isCostly ? costlyListGapMs : listGapMs);
    if (!list) return;
    this.sessions = new Map(list.map((session) => [session.id, session]));
    this.hasList = true;
  }

  private async lookUp(id: string) {
    this.lookedUpAt.set(id, Date.now());
    const info = await this.client.info(id).catch(optional('title'));
    if (info) this.sessions.set(id, info);
    return info;
  }
}
