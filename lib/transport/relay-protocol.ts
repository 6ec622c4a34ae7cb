/** One port a request. The tab says `awake`, gets the request, and streams the answer back. */
export const relayPort = 'relay';

export type RelayMessage =
  | { type: 'awake' }
  | { type: 'head'; status: number; headers: [string, string][] }
  | { type: 'chunk'; text: string }
  | { type: 'end' };
