import { storage } from 'wxt/utils/storage';

/** Prompts that a stop took off a queue, by server and session, until a composer has them. */
const stored = storage.defineItem<Record<string, string[]>>('local:handedBack', {
  version: 1,
  fallback: {},
});

export class HandedBack {
  private constructor(private readonly prompts: Map<string, string[]>) {}

  static async load() {
    return new HandedBack(new Map(Object.entries(await stored.getValue())));
  }

  has(server: string, sessionId: string) {
    return this.prompts.has(`${server} ${sessionId}`);
  }

  async add(server: string, sessionId: string, prompts: string[]) {
    if (prompts.length === 0) return;
    const key = `${server} ${sessionId}`;
    this.prompts.set(key, [...(this.prompts.get(key) ?? []), ...prompts]);
    await this.save();
  }

  /** Only the first of several tabs gets them. */
  async take(server: string, sessionId: string) {
    const key = `${server} ${sessionId}`;
    const prompts = this.prompts.get(key) ?? [];
    this.prompts.delete(key);
    await this.save();
    return prompts;
  }

  private save() {
    return stored.setValue(Object.fromEntries(this.prompts));
  }
}
