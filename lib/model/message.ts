/** Words for the user that are not yet translated, so that they can be stored and sent as JSON. */
export interface Message {
  key: MessageKey;
  args: string[];
}

const longestArgument = 300;

// Direction overrides would let a server's text reorder ours.
const unprintable = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Makes text from a server or a model fit to show: bounded, with no control characters. */
export function clip(value: string, length: number) {
  const kept = value.length > length ? `${value.slice(0, length - 1)}…` : value;
  return kept.replace(unprintable, ' ').toWellFormed();
}

export const msg = (key: MessageKey, ...args: (string | number)[]): Message => ({
  key,
  args: args.map((value) => clip(String(value), longestArgument)),
});
