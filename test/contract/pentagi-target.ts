import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { ACCOUNT } from '../rig/pentagi/api.ts';
import { everyState, scanning, waitOn } from '../rig/pentagi/scenes.ts';
import { startPentagi } from '../rig/pentagi/server.ts';
import { VERSIONS } from '../rig/pentagi/versions.ts';

const { PENTAGI_URL, PENTAGI_MAIL, PENTAGI_PASSWORD, PENTAGI_DISPOSABLE } = process.env;

/** What GraphQL says of an unknown flow: the database's words before v2.2, then its own. */
export const NO_SUCH_FLOW = /^(sql: no rows in result set|not found)$/;

/** One request, with no redirect followed. `fetch` can't accept one self-signed certificate. */
async function send(url, { method = 'GET', headers, body } = {}) {
  // Only a server on this machine may go unverified: the login sends a password.
  const rejectUnauthorized = !['localhost', '127.0.0.1', '[::1]'].includes(url.hostname);
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    method,
    headers: { 'content-type': 'application/json', ...headers },
    rejectUnauthorized,
  });
  const [response] = await once(request.end(body && JSON.stringify(body)), 'response');
  const raw = await text(response);
  const isJson = raw && response.headers['content-type']?.includes('json');
  const { statusCode: status } = response;
  return { status, headers: response.headers, raw, json: isJson ? JSON.parse(raw) : undefined };
}

async function signIn(origin, account) {
  const guest = (path, options) => send(new URL(path, origin), options);
  const login = await guest('/api/v1/auth/login', { method: 'POST', body: account });
  if (login.status !== 200) {
    throw new Error(`Login answered ${login.status}. Check PENTAGI_MAIL and PENTAGI_PASSWORD.`);
  }
  const [setCookie] = login.headers['set-cookie'];
  const [cookie] = setCookie.split(';');
  const api = (path, options) =>
    guest(`/api/v1${path}`, { ...options, headers: { cookie, ...options?.headers } });
  const graphql = async (query, variables) =>
    (await api('/graphql', { method: 'POST', body: { query, variables } })).json;
  return { origin, setCookie, guest, api, graphql };
}

async function openStandIn(version) {
  const { origin, world, close } = await startPentagi({ version });
  everyState(world);
  await waitOn(scanning(world, 'A cancelled wait')).stop();
  return { ...(await signIn(origin, ACCOUNT)), close };
}

const real = {
  name: `the server at ${PENTAGI_URL}`,
  disposable: PENTAGI_DISPOSABLE === '1',
  open: () =>
    signIn(new URL(PENTAGI_URL).origin, { mail: PENTAGI_MAIL, password: PENTAGI_PASSWORD }),
};

/** The server that PENTAGI_URL names, or else the stand-in in each of its versions. */
export const TARGETS = PENTAGI_URL
  ? [real]
  : Object.keys(VERSIONS).map((version) => ({
      name: `the ${version} stand-in`,
      disposable: true,
      open: () => openStandIn(version),
    }));
