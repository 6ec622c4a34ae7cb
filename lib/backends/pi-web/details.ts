/** What a session can be busy with. Each has an abort of its own. */
export type RunKind = 'agent' | 'shell' | 'compaction';

/** Where a call's card is: cards have no id, but stand in the order of their message's calls. */
export interface CardPlace {
  /** A digest of the tool's whole name, which a snapshot may clip. */
  tool: string;
  /** How many calls of the same tool stand before it. */
  position: number;
}

/** What a snapshot carries for pi-web's own page and plans. */
export interface PiWebDetails {
  rowTitle?: string;
  kind?: RunKind;
  /** By call id. */
  cards: Record<string, CardPlace | undefined>;
}
