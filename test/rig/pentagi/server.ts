import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import { createApi } from './api.ts';
import { certificate } from './certificate.ts';
import { NEWEST, VERSIONS } from './versions.ts';
import { createWorld } from './world.ts';

// The page's TypeScript has no annotations, so a browser runs it as it is.
const TYPES = {
  js: 'text/javascript',
  ts: 'text/javascript',
  css: 'text/css',
  html: 'text/html; charset=utf-8',
};
const { resolve } = createRequire(import.meta.url);
const LIBRARIES = { 'preact.js': resolve('preact'), 'hooks.js': resolve('preact/hooks') };

async function sendPage(path, version, response) {
  const name = path.match(/^\/assets\/([\w-]+\.(?:js|ts|css))$/)?.[1] ?? 'index.html';
  const file = await readFile(LIBRARIES[name] ?? new URL(`page/${name}`, import.meta.url), 'utf8');
  response.writeHead(200, { 'content-type': TYPES[name.split('.').at(-1)] });
  response.end(file.replace('{{version}}', JSON.stringify(version)));
}

/**
 * A stand-in for PentAGI as it is installed by default: TLS with a self-signed certificate, a
 * cookie login, and no foreign origins. `requests` lists the API calls that its own page didn't
 * make. `world.refusesCommands` refuses their origin, as behind a proxy that rewrites Host.
 */
export async function startPentagi({ version = NEWEST } = {}) {
  const world = createWorld(VERSIONS[version]);
  const api = createApi(world);
  const requests = [];

  async function handle(request, response) {
    const { method, headers } = request;
    const { pathname, searchParams: query } = new URL(request.url, 'https://localhost');
    const [, path] = pathname.match(/^\/api\/v1(\/.*)/) ?? [];
    if (path && !headers['x-stand-in-page']) requests.push({ method, path, query, at: Date.now() });
    const isRefused = world.refusesCommands && method !== 'GET';
    const ownOrigin = !isRefused && headers.origin === `https://${headers.host}`;
    if (headers.origin && !ownOrigin && path !== undefined) return response.writeHead(403).end();
    if (!path) return sendPage(pathname, { name: version, ...world.version }, response);
    const sent = await text(request);
    const body = sent ? JSON.parse(sent) : undefined;
    const reply = await api({ method, path, query, body, cookie: headers.cookie });
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(reply.body));
  }

  const server = createServer(certificate, (request, response) => {
    handle(request, response).catch((error) => response.writeHead(500).end(error.stack));
  }).listen(0, '127.0.0.1');
  // `closeAllConnections` would miss those that are still in their TLS handshake.
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server, 'listening');

  return {
    origin: `https://localhost:${server.address().port}`,
    world,
    requests,
    async close() {
      server.close();
      for (const socket of sockets) socket.destroy();
      await once(server, 'close');
    },
  };
}
