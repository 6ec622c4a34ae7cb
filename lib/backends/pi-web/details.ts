/** What the background half tells the content half. */
export interface PiWebDetails {
  rowTitle?: string;
  /** By call id: which of its tool's cards in the last message is the call's. */
  positions: Record<string, number | undefined>;
}
