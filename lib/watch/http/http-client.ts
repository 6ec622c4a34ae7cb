import { createParser } from 'eventsource-parser';
import type { GenericSchema, InferOutput } from 'valibot';
import type { BasicAuth } from '@/lib/backends/meta';
import { hasStatus, ServerError } from '@/lib/model/failure';
import type { LentHeaders } from '@/lib/model/presence';
import { second, timeout } from '@/lib/model/time';
import { textChunks, type WireRequest } from '@/lib/platform/relay';
import { Credentials } from './credentials';
import { maxResponseBytes, parseJson, parseResponse, readCapped, throwIfFailed } from './response';
import { type Route, Router, withoutBasicLogin } from './router';

const defaultDeadlineMs = 8 * second;
/** The `Date` header has whole seconds, so a smaller difference says nothing. */
const smallestSkewMs = 2 * second;

export interface RequestOptions {
  method?: string;
  json?: unknown;
  upload?: { field: string; name: string; text: string };
  /** It changes nothing, so it may be tried on both routes. The default is true for a GET. */
  isSafe?: boolean;
  /** On a fast link: twice the round trip is added. */
  deadlineMs?: number;
  /** Replaces the deadline. */
  signal?: AbortSignal;
}

export interface StreamOptions {
  signal: AbortSignal;
  /** A stream with not even a heartbeat for this long is dead. */
  silenceMs: number;
  /** Gets the data of the events that arrived together. A heartbeat has none. */
  onData(events: string[]): void;
}

export interface SocketOptions {
  signal: AbortSignal;
  /** The first frame. A WebSocket can't carry headers, so it gets those that the page has lent. */
  greeting(lent: LentHeaders): unknown;
  onMessage(text: string): void;
}

function encode({ json, upload }: RequestOptions): Pick<WireRequest, 'headers' | 'body'> {
  if (json !== undefined) {
    return { headers: { 'content-type': 'application/json' }, body: JSON.stringify(json) };
  }
  if (!upload) return { headers: {} };
  // Written out because FormData can't travel to a tab.
  const boundary = crypto.randomUUID();
  const part = `Content-Disposition: form-data; name="${upload.field}"; filename="${upload.name}"`;
  return {
    headers: { 'content-type': `multipart/form-data; boundary=${boundary}` },
    body: `--${boundary}\r\n${part}\r\n\r\n${upload.text}\r\n--${boundary}--\r\n`,
  };
}

/**
 * All requests to one origin: bounded in time and size, checked, and never to anywhere else. All of
 * a server's text comes in here, and leaves with no borrowed credential in it.
 */
export class HttpClient {
  /** Rises at once with a slow response, and falls by halves. */
  roundTripMs = 0;
  readonly router: Router;
  private skewMs = 0;

  constructor(
    readonly origin: string,
    { direct, relay }: { direct?: Route; relay: Route },
    /** Once it aborts, nothing more is sent. What is out may finish. */
    private readonly lifetime?: AbortSignal,
    private readonly credentials = new Credentials(),
  ) {
    this.router = new Router(direct, relay);
  }

  get isRelayed() {
    return this.router.isRelayed;
  }

  /** A relayed request to an excepted realm would raise a dialog that the app never shows. */
  expectBasicLogin({ exceptRealm }: BasicAuth = {}) {
    const { direct } = this.router;
    if (!direct || !import.meta.env.FIREFOX) return;
    this.router.direct = withoutBasicLogin(direct, exceptRealm);
  }

  /** Turns a time by the server's clock into one by the browser's. */
  localTime(serverTime: number) {
    return serverTime - this.skewMs;
  }

  /** A wait of `ms` on a fast link, lengthened for this one. */
  withLatency(ms: number) {
    return ms + 2 * this.roundTripMs;
  }

  /** A GET, or a POST if there is a body, whose JSON response must fit `schema`. */
  async request<Schema extends GenericSchema>(
    path: string,
    schema: Schema,
    options: RequestOptions = {},
  ): Promise<InferOutput<Schema>> {
    const { headers, body } = encode(options);
    const {
      method = body === undefined ? 'GET' : 'POST',
      isSafe = method === 'GET',
      deadlineMs = defaultDeadlineMs,
      signal = timeout(this.withLatency(deadlineMs)),
    } = options;
    const text = await this.exchange(
      path,
      { method, headers, body },
      { isSafe, signal },
      readCapped,
    );
    return parseResponse(schema, parseJson(this.credentials.secrets.removeFromData(text)));
  }

  /** Reads server-sent events until the server ends them or `signal` aborts. See `EventStream`. */
  async stream(path: string, { signal, silenceMs, onData }: StreamOptions) {
    const silence = new AbortController();
    let timer = setTimeout(() => silence.abort(), this.withLatency(defaultDeadlineMs));
    const events: string[] = [];
    const parser = createParser({ onEvent: ({ data }) => events.push(data) });
    const request = { method: 'GET', headers: { accept: 'text/event-stream' } };

    const read = async (response: Response) => {
      if (!response.headers.get('content-type')?.includes('event-stream')) {
        throw new ServerError({ cause: 'not-understood', detail: 'not an event stream' });
      }
      let pendingLength = 0;
      for await (const chunk of textChunks(response)) {
        clearTimeout(timer);
        timer = setTimeout(() => silence.abort(), this.withLatency(silenceMs));
        parser.feed(chunk);
        pendingLength =
          events.length > 0 || chunk.endsWith('\n\n') ? 0 : pendingLength + chunk.length;
        if (pendingLength > maxResponseBytes) throw new ServerError({ cause: 'too-large' });
        onData(events.splice(0).map((data) => this.credentials.secrets.removeFromData(data)));
      }
    };
    try {
      const ending = AbortSignal.any([signal, silence.signal, this.credentials.signal]);
      await this.exchange(path, request, { isSafe: true, signal: ending }, read);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      clearTimeout(timer);
      silence.abort();
    }
  }

  /** Listens on a WebSocket, and resolves when it closes. No tab relays one. */
  socket(path: string, { signal, greeting, onMessage }: SocketOptions) {
    const url = this.resolve(path).href.replace(/^http/, 'ws');
    const ending = AbortSignal.any([signal, this.credentials.signal, this.lifetime ?? signal]);
    if (this.isRelayed || ending.aborted) return Promise.resolve();
    const socket = new WebSocket(url);
    ending.addEventListener('abort', () => socket.close());
    socket.onopen = () => socket.send(JSON.stringify(greeting(this.credentials.headers)));
    socket.onmessage = ({ data }) =>
      ending.aborted || onMessage(this.credentials.secrets.removeFromData(String(data)));
    return new Promise<void>((resolve) => socket.addEventListener('close', () => resolve()));
  }

  private resolve(path: string) {
    const url = new URL(path, this.origin);
    if (url.origin !== this.origin) throw new Error(`${url.origin} is not ${this.origin}`);
    return url;
  }

  private async exchange<Result>(
    path: string,
    request: Omit<WireRequest, 'url'>,
    { isSafe, signal }: { isSafe: boolean; signal: AbortSignal },
    read: (response: Response) => Promise<Result>,
  ) {
    const url = this.resolve(path);
    const send = async (lent: LentHeaders) => {
      this.lifetime?.throwIfAborted();
      const sentAt = Date.now();
      const signed = { ...request, url: url.href, headers: { ...lent, ...request.headers } };
      const response = await this.router.send(signed, signal, isSafe);
      // A command's response waits for its work, so it says nothing of the link.
      if (isSafe) this.measure(response, Date.now() - sentAt);
      await throwIfFailed(response, lent, this.credentials.secrets);
      return response;
    };
    try {
      const { headers } = this.credentials;
      // Even a command may go again: one that was refused was not carried out.
      const response = await send(headers).catch(async (error) => {
        // An outdated CSRF token gets a 403.
        if (!hasStatus(error, 401, 403) || !(await this.credentials.renew(headers))) throw error;
        return send(this.credentials.headers);
      });
      return await read(response);
    } catch (error) {
      throw signal.aborted ? new ServerError({ cause: 'no-answer' }) : error;
    }
  }

  private measure(response: Response, tookMs: number) {
    // One that took longer than any deadline straddled a sleep.
    if (tookMs > 4 * defaultDeadlineMs) return;
    this.roundTripMs = Math.max(tookMs, Math.floor((this.roundTripMs + tookMs) / 2));
    const stamped = Date.parse(response.headers.get('date') ?? '');
    if (Number.isNaN(stamped)) return;
    const skewMs = stamped + second / 2 + tookMs / 2 - Date.now();
    if (Math.abs(skewMs - this.skewMs) > smallestSkewMs + tookMs / 2) this.skewMs = skewMs;
  }
}
