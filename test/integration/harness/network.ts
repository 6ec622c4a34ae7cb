const connectionsPerHost = 6;
const encoder = new TextEncoder();

/** What the worker uses of a `Response`. Node's own is too slow for the simulation. */
function createResponse(status, headers, close) {
  const parts = [];
  let reader;
  const flush = () => {
    if (!reader || parts.length === 0) return;
    const [{ resolve, reject }, part] = [reader, parts.shift()];
    reader = undefined;
    if (part.error) reject(part.error);
    else resolve(part);
  };
  const read = () => {
    reader = Promise.withResolvers();
    const { promise } = reader;
    flush();
    return promise;
  };
  const response = {
    status,
    ok: status >= 200 && status < 300,
    headers: { get: (name) => headers[name]?.toString() ?? null },
    body: {
      getReader: () => ({ read, cancel: async () => close() }),
      pipeThrough: () => ({
        getReader: () => ({ read: async () => ({}), cancel: async () => close() }),
      }),
    },
  };
  return { response, push: (part) => flush(parts.push(part)) };
}

/**
 * The wire between the browser and the servers. A server is `(request, reply) => void`, and a
 * request that has left arrives even if its sender then gives up or is ended.
 */
export class Network {
  readonly servers = new Map();
  /** The round trip. */
  latencyMs = 0;
  /** Stands in front of the servers, as a proxy does: `(request, reply, forward) => void`. */
  fault;
  /** All that was sent. `from` is `worker`, `relay` or `page`. */
  requests = [];
  private readonly pools = new Map();

  /** `owner` is the worker whose end closes the connection. */
  fetch(address, { method = 'GET', headers = {}, body, signal }, owner?, from = 'worker') {
    if (owner && !owner.isAlive) return new Promise(() => {});
    if (signal?.aborted) return Promise.reject(signal.reason);
    const url = new URL(address);
    const json = body?.startsWith('{') ? JSON.parse(body) : undefined;
    const path = url.pathname;
    const request = {
      url,
      path,
      method,
      headers,
      body,
      json,
      from,
      sender: owner?.host,
      sentAt: Date.now(),
    };
    this.requests.push(request);
    const { promise, resolve, reject } = Promise.withResolvers();
    const pool = this.poolOf(`${url.origin} ${from} ${owner?.host.profile.runtime.id}`);
    const closeListeners = [];
    let push;
    let isOpen = true;
    let arrivesAt = 0;

    const close = () => {
      if (!isOpen) return;
      isOpen = false;
      forget?.();
      signal?.removeEventListener('abort', abort);
      for (const listener of closeListeners) listener();
      const at = pool.indexOf(send);
      pool.splice(at, 1);
      if (at < connectionsPerHost) pool[connectionsPerHost - 1]?.();
    };
    const fail = (error) => {
      if (push) push({ error });
      else reject(error);
      close();
    };
    const abort = () => fail(signal.reason);
    /** In order, even when the latency falls. */
    const deliver = (action) => {
      arrivesAt = Math.max(arrivesAt, Date.now() + this.oneWayMs);
      setTimeout(() => isOpen && action(), arrivesAt - Date.now());
    };
    const reply = {
      head: (status, headers) =>
        deliver(() => {
          const created = createResponse(status, headers, close);
          push = created.push;
          resolve(created.response);
        }),
      write: (text) => deliver(() => push({ value: encoder.encode(text) })),
      end: () =>
        deliver(() => {
          request.answeredAt = Date.now();
          close(push({ done: true }));
        }),
      destroy: () => deliver(() => fail(new TypeError('Failed to fetch'))),
      onClose: (listener) => (isOpen ? closeListeners.push(listener) : listener()),
    };
    const send = () => setTimeout(() => this.receive(request, reply), this.oneWayMs);

    const forget = owner?.onEnd(close);
    signal?.addEventListener('abort', abort);
    if (pool.push(send) <= connectionsPerHost) send();
    return promise;
  }

  private get oneWayMs() {
    return Math.max(1, Math.round(this.latencyMs / 2));
  }

  private poolOf(key) {
    if (!this.pools.has(key)) this.pools.set(key, []);
    return this.pools.get(key);
  }

  private receive(request, reply) {
    request.arrivedAt = Date.now();
    const forward = (changes = {}) => {
      const server = this.servers.get(request.url.origin);
      if (server) server(request, { ...reply, ...changes });
      else reply.destroy();
    };
    if (this.fault) this.fault(request, reply, forward);
    else forward();
  }
}

/** Sends a whole response. A body that is not text goes as JSON. */
export function respond(reply, status, body = '', headers = {}) {
  reply.head(status, { 'content-type': 'application/json', ...headers });
  reply.write(typeof body === 'string' ? body : JSON.stringify(body));
  reply.end();
}

// Faults, for `Network.fault`.

export const answer = (status, body?, headers?) => (_request, reply) =>
  respond(reply, status, body, headers);

export const refuse = (_request, reply) => reply.destroy();

export const swallow = () => {};

/** The server acts on the request, but its response never arrives. */
export const loseResponse = (_request, _reply, forward) =>
  forward({ head() {}, write() {}, end() {} });

/** Applies `fault` to the requests that pass `test`, the first `times` of them. */
export function when(test, fault, times = Number.POSITIVE_INFINITY) {
  let count = 0;
  return (request, reply, forward) =>
    test(request) && count++ < times ? fault(request, reply, forward) : forward();
}
