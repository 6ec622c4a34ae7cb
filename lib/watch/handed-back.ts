import { storage } from 'wxt/utils/storage';
import { type Address, keyOf, privateStore } from './view';

type Prompts = Record<string, string[]>;

const options = { version: 1, fallback: {} };
const shelves = {
  lasting: storage.defineItem<Prompts>('local:handedBack', options),
  /** What was typed in a private window must not reach the disk. */
  fleeting: storage.defineItem<Prompts>('session:handedBack', options),
};

const placeOf = (address: Address, sessionId: string) =>
  [
    address.store === privateStore ? 'fleeting' : 'lasting',
    `${keyOf(address)} ${sessionId}`,
  ] as const;

/** Prompts that a stop took off a queue, by server and session, until a composer has them. */
export class HandedBack {
  private constructor(private readonly kept: Record<keyof typeof shelves, Prompts>) {}

  static async load() {
    const [lasting, fleeting] = await Promise.all([
      shelves.lasting.getValue(),
      shelves.fleeting.getValue(),
    ]);
    return new HandedBack({ lasting: { ...lasting }, fleeting: { ...fleeting } });
  }

  has(address: Address, sessionId: string) {
    const [shelf, key] = placeOf(address, sessionId);
    return key in this.kept[shelf];
  }

  async add(address: Address, sessionId: string, prompts: string[]) {
    if (prompts.length === 0) return;
    const [shelf, key] = placeOf(address, sessionId);
    this.kept[shelf][key] = [...(this.kept[shelf][key] ?? []), ...prompts];
    await shelves[shelf].setValue(this.kept[shelf]);
  }

  /** Only the first of several tabs gets them. */
  async take(address: Address, sessionId: string) {
    const [shelf, key] = placeOf(address, sessionId);
    const { [key]: prompts = [], ...others } = this.kept[shelf];
    this.kept[shelf] = others;
    await shelves[shelf].setValue(others);
    return prompts;
  }
}
