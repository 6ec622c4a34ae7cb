import { createParser } from 'eventsource-parser';
import type { GenericSchema, InferOutput } from 'valibot';
import { second } from '../time';
import { parseJson, refuseErrors, understand } from './answer';
import { lackingBasicLogin } from './basic-login';
import { answerCapBytes, readCapped, textChunks } from './body';
import type { Route, WireRequest } from './route';
import { RouteChoice } from './route-choice';
import { ServerError } from './trouble';

const defaultDeadlineMs = 8 * second;
/** The `Date` header has whole seconds, so a smaller difference says nothing. */
const smallestSkewMs = 2 * second;

export interface RequestOptions {
  method?: string;
  json?: unknown;
  upload?: { field: string; name: string; text: string };
  /** Replaces the default deadline. */
  signal?: AbortSignal;
}

export interface StreamOptions {
  signal: AbortSignal;
  /** A stream with not even a heartbeat for this long is dead. */
  silenceMs: number;
  /** Gets the events that arrived together, each parsed as JSON. */
  onEvents(events: unknown[]): void;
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

/** All talk with one origin: bounded in time and size, checked, and never to anywhere else. */
export class Server {
  private skewMs = 0;
  readonly routes: RouteChoice;

  constructor(
    readonly origin: string,
    { direct, relay }: { direct?: Route; relay: Route },
  ) {
    this.routes = new RouteChoice(direct, relay);
  }

  get isRelayed() {
    return this.routes.isRelayed;
  }

  /**
   * For a page that signs in by HTTP Basic, to its app or to a proxy. Leave out the realm of an app
   * that merely challenges with it: a relayed request would raise a dialog that the app never shows.
   */
  expectBasicLogin({ exceptRealm }: { exceptRealm?: string } = {}) {
    const { direct } = this.routes;
    if (!direct || !import.meta.env.FIREFOX) return;
    this.routes.direct = lackingBasicLogin(direct, exceptRealm);
  }

  /** Turns a time by the server's clock into one by the browser's. */
  localTime(serverTime: number) {
    return serverTime - this.skewMs;
  }

  /** A GET, or a POST if there is a body, whose JSON answer must fit `schema`. */
  async request<Schema extends GenericSchema>(
    path: string,
    schema: Schema,
    options: RequestOptions = {},
  ): Promise<InferOutput<Schema>> {
    const signal = options.signal ?? AbortSignal.timeout(defaultDeadlineMs);
    const { headers, body } = encode(options);
    const method = options.method ?? (body === undefined ? 'GET' : 'POST');
    const text = await this.exchange(path, { method, headers, body }, signal, readCapped);
    return understand(schema, parseJson(text));
  }

  /** Reads server-sent events. Resolves when the server ends them or `signal` aborts. */
  async stream(path: string, { signal, silenceMs, onEvents }: StreamOptions) {
    const silence = new AbortController();
    let timer = setTimeout(() => silence.abort(), defaultDeadlineMs);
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
        timer = setTimeout(() => silence.abort(), silenceMs);
        parser.feed(chunk);
        pendingLength =
          events.length > 0 || chunk.endsWith('\n\n') ? 0 : pendingLength + chunk.length;
        if (pendingLength > answerCapBytes) throw new ServerError({ cause: 'too-large' });
        if (events.length > 0) onEvents(events.splice(0).map(parseJson));
      }
    };
    try {
      await this.exchange(path, request, AbortSignal.any([signal, silence.signal]), read);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      clearTimeout(timer);
      silence.abort();
    }
  }

  private async exchange<Result>(
    path: string,
    request: Omit<WireRequest, 'url'>,
    signal: AbortSignal,
    read: (response: Response) => Promise<Result>,
  ) {
    const url = new URL(path, this.origin);
    if (url.origin !== this.origin) throw new Error(`${url.origin} is not ${this.origin}`);
    try {
      const sentAt = Date.now();
      const response = await this.routes.send({ ...request, url: url.href }, signal);
      this.readClock(response, sentAt);
      await refuseErrors(response);
      return await read(response);
    } catch (error) {
      if (signal.aborted) throw new ServerError({ cause: 'no-answer' });
      // What a body that breaks off throws.
      if (error instanceof TypeError) throw new ServerError({ cause: 'unreachable' });
      throw error;
    }
  }

  private readClock(response: Response, sentAt: number) {
    const stamped = Date.parse(response.headers.get('date') ?? '');
    if (Number.isNaN(stamped) || Date.now() - sentAt > second) return;
    const skewMs = stamped + second / 2 - Date.now();
    if (Math.abs(skewMs - this.skewMs) > smallestSkewMs) this.skewMs = skewMs;
  }
}
