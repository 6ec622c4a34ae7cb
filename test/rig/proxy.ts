import { request as send } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { serve } from './loopback.ts';

/**
 * The page's own requests, and so the relayed ones, carry a referrer. What the browser fetches on
 * the page's behalf may not: a navigation, an icon, or Firefox's check for a newer service worker.
 */
const isFromPage = (headers) =>
  Boolean(headers.referer || headers['service-worker']) ||
  /^(text\/html|image\/)/.test(headers.accept ?? '') ||
  (headers['sec-fetch-dest'] ?? 'empty') !== 'empty';

/**
 * A reverse proxy in front of a real app. It logs every request, and lets a test answer the
 * extension's requests in the app's place: `fault(request, response, forward)`. With a `login`, it
 * asks for that by HTTP Basic. A `release` is like a fault, but gets the page's requests too.
 */
export async function startProxy(target, login) {
  const { host, port } = new URL(target);

  const server = await serve(async (incoming, response) => {
    const body = await buffer(incoming).catch(() => Buffer.alloc(0));
    const { method, url, headers } = incoming;
    const isExtension = !isFromPage(headers);
    const request = {
      method,
      url,
      headers,
      isExtension,
      body: body.toString(),
      bytes: 0,
      at: Date.now(),
    };
    proxy.log.push(request);

    /**
     * `change.url` replaces the request's. `change.headers` and `change.text` rewrite the app's
     * answer on its way back, and `change.body(answer)` writes all of a successful one's body.
     */
    function forward(change = {}) {
      const isOwnOrigin = headers.origin === `http://${headers.host}`;
      const sent = {
        ...headers,
        host,
        'accept-encoding': 'identity',
        ...(isOwnOrigin && { origin: target }),
      };
      const outgoing = send(
        { host: '127.0.0.1', port, method, path: change.url ?? url, headers: sent },
        (answer) => {
          request.status = answer.statusCode;
          const { 'content-length': _length, ...kept } = answer.headers;
          response.writeHead(answer.statusCode, { ...kept, ...change.headers }).flushHeaders();
          answer.on('error', () => response.destroy());
          if (change.body && answer.statusCode === 200) {
            return change.body(answer).then(
              () => response.end(),
              () => response.destroy(),
            );
          }
          answer.on('data', (chunk) => {
            request.bytes += chunk.length;
            response.write(change.text ? change.text(chunk.toString()) : chunk);
          });
          answer.on('end', () => response.end());
        },
      );
      outgoing.on('error', () => response.destroy());
      response.on('close', () => outgoing.destroy());
      outgoing.end(body);
    }

    if (login && headers.authorization !== `Basic ${btoa(`${login.username}:${login.password}`)}`) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="Proxy"' }).end();
    } else if (proxy.fault && isExtension) proxy.fault(request, response, forward);
    else if (proxy.release) proxy.release(request, response, forward);
    else forward();
  });

  const proxy = {
    ...server,
    log: [],
    setFault(fault) {
      proxy.fault = fault;
    },
    setRelease(release) {
      proxy.release = release;
    },
    asked: () => proxy.log.filter(({ isExtension }) => isExtension),
    /** The extension's commands whose body holds `word`. */
    commands: (word = '') =>
      proxy.asked().filter(({ method, body }) => method !== 'GET' && body.includes(word)),
    reset() {
      proxy.fault = undefined;
      proxy.release = undefined;
      proxy.log.length = 0;
    },
  };
  return proxy;
}
