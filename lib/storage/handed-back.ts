import { storage } from 'wxt/utils/storage';
import { without } from '@/lib/model/lists';
import { second } from '@/lib/model/time';
import { keyOf, privateStore, type ServerId } from '@/lib/model/views';
import { updateItem } from '@/lib/platform/lock';

/** By server and session. */
type Prompts = Record<string, string[]>;

/** A tab that has not confirmed by then was closed, and another may have the prompts. */
const claimMs = 10 * second;

const options = { version: 1, fallback: {} };
const onDisk = storage.defineItem<Prompts>('local:handedBack', options);
/** What was typed in a private window must not reach the disk. */
const inMemory = storage.defineItem<Prompts>('session:handedBack', options);

/** Prompts that a stop took off one server's queues, until a composer has them. */
export class HandedBack {
  private readonly item: typeof onDisk;
  private cache: Prompts = {};
  private readonly claims = new Map<string, { tabId: number; at: number }>();

  constructor(
    private readonly server: ServerId,
    private readonly onChange: () => void,
  ) {
    this.item = server.cookieStore === privateStore ? inMemory : onDisk;
  }

  async load() {
    this.cache = await this.item.getValue();
  }

  has(sessionId: string) {
    return this.keyOf(sessionId) in this.cache;
  }

  keep(sessionId: string, prompts: string[]) {
    return this.change(sessionId, (kept) => [...kept, ...without(prompts, kept)]);
  }

  forget(sessionId: string, prompts: string[]) {
    this.claims.delete(sessionId);
    return this.change(sessionId, (kept) => without(kept, prompts));
  }

  /** Only one of several tabs gets them. They stay stored until it says to `forget` them. */
  async claim(sessionId: string, tabId: number) {
    const claim = this.claims.get(sessionId);
    if (claim && claim.tabId !== tabId && Date.now() - claim.at < claimMs) return [];
    this.claims.set(sessionId, { tabId, at: Date.now() });
    return (await this.item.getValue())[this.keyOf(sessionId)] ?? [];
  }

  private keyOf(sessionId: string) {
    return `${keyOf(this.server)} ${sessionId}`;
  }

  private async change(sessionId: string, edit: (kept: string[]) => string[]) {
    const key = this.keyOf(sessionId);
    this.cache = await updateItem(this.item, ({ [key]: kept = [], ...others }) => {
      const prompts = edit(kept);
      return prompts.length > 0 ? { ...others, [key]: prompts } : others;
    });
    this.onChange();
  }
}
