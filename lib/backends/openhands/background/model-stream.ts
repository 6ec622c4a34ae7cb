import * as v from 'valibot';
import { delay, second } from '@/lib/model/time';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { detail } from '@/lib/watch/http/response';

/** How long a new socket is listened to before its silence is believed. */
const listenMs = 1.5 * second;

const Frame = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    kind: v.string(),
    content: detail(v.string()),
    reasoning_content: detail(v.string()),
  }),
);

/**
 * One conversation's socket, on which alone its model's text shows. Opening it during a tool call
 * would park a thread of the server's, so it is opened between calls, and kept for the whole run.
 */
export class ModelStream {
  /** When the model last wrote. */
  wroteAt = 0;
  /** From when it has been listened to without a gap. */
  liveSince?: number;
  private connection?: AbortController;

  constructor(
    private readonly http: HttpClient,
    private readonly id: string,
    /** With no text, the transcript has changed. */
    private readonly onNews: (text?: string) => void,
  ) {}

  /** One that has not answered may have parked a thread, so it is never tried again. */
  open() {
    if (this.connection) return;
    const connection = new AbortController();
    this.connection = connection;
    void this.http
      .socket(`/sockets/events/${encodeURIComponent(this.id)}`, {
        signal: connection.signal,
        // Any other frame would be taken for a prompt.
        greeting: (lent) => ({ type: 'auth', session_api_key: lent['x-session-api-key'] ?? '' }),
        onMessage: (text) => this.onMessage(text),
      })
      .then(() => this.connection === connection && this.close());
  }

  /** A socket has no heartbeat, so only a new one can tell a silent model from a dead link. */
  async confirmSilence() {
    const { liveSince } = this;
    if (liveSince === undefined || Date.now() - this.wroteAt < listenMs) return;
    this.close();
    this.open();
    await delay(this.http.withLatency(listenMs));
    this.liveSince &&= liveSince;
  }

  close() {
    this.connection?.abort();
    this.connection = this.liveSince = undefined;
  }

  private onMessage(text: string) {
    const frame = v.safeParse(Frame, text);
    // What can't be read may have been text.
    if (!frame.success) this.wroteAt = Date.now();
    else if (frame.output.kind === 'StreamingDeltaEvent') {
      const { reasoning_content = '', content = '' } = frame.output;
      this.wroteAt = Date.now();
      this.onNews(reasoning_content + content);
    } else if (/^(Action|Message|Observation|Interrupt)/.test(frame.output.kind)) this.onNews();
    this.liveSince ??= Date.now();
  }
}
