import { expect, test, vi } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { reportOf } from '@/components/options/report';
import { minute, second } from '@/lib/model/time';
import { toBackup } from '@/lib/storage/backup';
import { hangs } from './harness/agent.ts';
import { refuse, respond } from './harness/network.ts';
import { origin, pass, until, useWorld } from './harness/world.ts';

const bearer = (token) => ({ authorization: `Bearer ${token}` });
const tokenOf = ({ headers }) => headers.authorization?.replace('Bearer ', '');

/** A hung session on a server that wants a token, and whose errors quote what they were sent. */
function useTokenWorld(address = origin) {
  const world = useWorld();
  const server = { token: 'secret-1', fault: undefined };
  world.network.fault = (request, reply, forward) => {
    if (request.url.origin !== address) forward();
    else if (server.fault?.(request, reply)) return;
    else if (tokenOf(request) === server.token) forward();
    else respond(reply, 401, { error: `No such token: ${tokenOf(request)}` });
  };
  const session = world.addApp(address).run('Deploy', hangs);
  return {
    ...world,
    server,
    session,
    async signIn(options?) {
      const tab = world.open(session, { credentials: bearer(server.token), ...options });
      await until(() => tab.state === 'working');
      return tab;
    },
    isHeld: async () => /secret/.test(JSON.stringify(await fakeBrowser.storage.session.get())),
    /** The tokens that are sent in the next minute. */
    async tokensSent() {
      const from = world.network.requests.length;
      await pass(minute);
      return [...new Set(world.network.requests.slice(from).flatMap((it) => tokenOf(it) ?? []))];
    },
  };
}

test.for(['worker', 'relay'])('the token signs reads, streams and a stop: %s', async (route) => {
  const { signIn, server, network, session } = useTokenWorld();
  if (route === 'relay') server.fault = (it, reply) => it.from === 'worker' && !refuse(it, reply);
  const tab = await signIn();
  await tab.forceStop();
  await until(() => tab.view.receipt);
  expect([tab.view.receipt.outcome, session.isRunning]).toEqual(['settled', false]);
  expect(network.requests.some(({ path }) => path.endsWith('/events'))).toBe(true);
  expect(new Set(network.requests.map(tokenOf))).toEqual(new Set(['secret-1']));
  expect(network.requests.find(({ json }) => json?.type === 'abort').from).toBe(route);
});

test('it outlives the tab and the worker, and goes when nothing is left to watch', async () => {
  const { signIn, browser, openPopup, session, isHeld } = useTokenWorld();
  (await signIn()).close();
  await pass(10 * second);
  browser.endWorker();
  await pass(6 * minute);
  const popup = openPopup();
  await until(() => popup.session(session.id)?.state === 'stuck');
  expect(await isHeld()).toBe(true);
  await popup.forceStop(session.id);
  await until(() => popup.session(session.id).continueOffer);
  await popup.command('dismiss', session.id);
  await until(async () => !(await isHeld()));
});

test('a token that the page replaced in silence is asked for, and the stop goes once', async () => {
  const { signIn, server, session } = useTokenWorld();
  const tab = await signIn();
  server.fault = ({ json }) => {
    if (json?.type !== 'abort') return;
    server.token = 'secret-2';
    tab.presence.credentials = bearer('secret-2');
  };
  await tab.forceStop();
  await until(() => tab.view.receipt);
  expect(tab.view.receipt.outcome).toBe('settled');
  expect(session.runs[0].stops.map(tokenOf)).toEqual(['secret-2']);
  expect(tab.states).not.toContain('offline');
});

test('a refused token is not sent twice, and signing in again is seen at once', async () => {
  const { signIn, server, network } = useTokenWorld();
  const tab = await signIn();
  server.token = 'secret-2';
  await pass(2 * minute);
  expect(tab.server.failure.cause).toBe('signed-out');
  network.requests.length = 0;
  await pass(2 * minute);
  expect(network.requests.length).toBeLessThanOrEqual(4);
  tab.change({ credentials: bearer('secret-2') });
  expect(await until(() => !tab.server.failure)).toBeLessThan(second);
});

test('a second tab with no token does not sign the first one out', async () => {
  const { signIn, open, session } = useTokenWorld();
  const tab = await signIn();
  const other = open(session, { credentials: {} });
  await pass(10 * second);
  other.change({ hasFocus: true });
  await pass(minute);
  expect(tab.states).toEqual(['working']);
});

test('a second tab that has only some of the headers takes none away', async () => {
  const { signIn, open, session, server } = useTokenWorld();
  server.fault = ({ headers }, reply) => !headers['x-space'] && !respond(reply, 400, {});
  const tab = await signIn({ credentials: { ...bearer('secret-1'), 'x-space': 'north' } });
  open(session, { credentials: bearer('secret-1') });
  await pass(minute);
  expect(tab.states).toEqual(['working']);

  const { fault } = server;
  server.fault = (_, reply) => !respond(reply, 403, {});
  await until(() => tab.server.failure);
  server.fault = fault;
  await until(() => !tab.server.failure);
  expect(tab.state).toBe('working');
});

test('a sign-out that leaves another header takes the token, though that state was refused', async () => {
  const { open, session, tokensSent } = useTokenWorld();
  const signedOut = { 'x-csrf': 'north' };
  const tab = open(session, { credentials: signedOut });
  await until(() => tab.server?.failure);
  tab.change({ credentials: { ...signedOut, ...bearer('secret-1') } });
  await until(() => tab.state === 'working');
  tab.change({ credentials: signedOut });
  await pass(0);
  expect(await tokensSent()).toEqual([]);
});

test('a token that is outdated with a 403 is asked for again', async () => {
  const { signIn, server } = useTokenWorld();
  const tab = await signIn();
  server.fault = (it, reply) => tokenOf(it) !== server.token && !respond(reply, 403, {});
  server.token = 'secret-2';
  tab.presence.credentials = bearer('secret-2');
  await pass(minute);
  expect(tab.states).toEqual(['working']);
});

test.for(['first', 'last'])('a tab with an old token, opened %s, spoils nothing', async (order) => {
  const { signIn, open, session, network } = useTokenWorld();
  const openStale = () => open(session, { credentials: bearer('secret-0') });
  const early = order === 'first' && openStale();
  const tab = await signIn();
  const stale = early || openStale();
  await pass(10 * second);
  network.requests.length = 0;
  stale.change({ hasFocus: true });
  await pass(minute);
  expect(network.requests.filter((it) => tokenOf(it) !== 'secret-1')).toEqual([]);
  await tab.forceStop();
  await until(() => tab.view.receipt);
  expect([tab.view.receipt.outcome, tab.states.includes('offline')]).toEqual(['settled', false]);
});

const remote = 'https://agents.example';
const endings = {
  'signing out': ({ tab }) => tab.change({ credentials: {} }),
  'signing out and leaving': ({ tab }) => {
    tab.change({ credentials: {} });
    tab.close();
  },
  'a 401 with no tab to ask': ({ tab, server }) => {
    tab.close();
    server.token = 'new';
  },
  Pause: ({ setSettings }) => setSettings({ sites: { [remote]: { enabled: true, paused: true } } }),
  Revoke: ({ setSettings }) => setSettings({ sites: {} }),
};

test.for(Object.keys(endings))('it is dropped on %s', async (ending) => {
  const world = useTokenWorld(remote);
  world.browser.grants.add(`${remote}/*`);
  await world.setSettings({ sites: { [remote]: { enabled: true } } });
  const tab = await world.signIn();
  await until(world.isHeld);
  await endings[ending]({ ...world, tab });
  await until(async () => !(await world.isHeld()), 10 * second);
  expect(await world.tokensSent()).toEqual([]);
  if (world.server.token !== 'new') expect(world.session.streams.size).toBe(0);
});

test('it reaches no other origin, not even through a tab that has gone there', async () => {
  const { signIn, server, addApp, open, network } = useTokenWorld();
  const neighbour = open(addApp('http://127.0.0.1:30142').run('Next door', hangs));
  const tab = await signIn();
  await until(() => neighbour.view);
  const relayed = vi.spyOn(tab, 'relay');
  tab.origin = neighbour.origin;
  server.fault = (request, reply) => !refuse(request, reply);
  await until(() => tab.server.failure);
  expect(relayed).not.toHaveBeenCalled();
  const signed = network.requests.filter(tokenOf);
  expect(new Set(signed.map(({ url }) => url.origin))).toEqual(new Set([origin]));
});

test.for([{ incognito: true }, { cookieStoreId: 'firefox-container-1' }])(
  'a login is not shared with %o, whose own is never saved',
  async (store) => {
    const { signIn, open, session, isHeld, tokensSent } = useTokenWorld();
    const apart = await signIn(store);
    const usual = open(session, { credentials: {} });
    await pass(minute);
    expect([usual.server.failure.cause, await isHeld()]).toEqual(['signed-out', false]);

    apart.close();
    usual.change({ credentials: bearer('secret-1') });
    const signedOut = open(session, store);
    await pass(minute);
    expect([usual.state, signedOut.server.failure.cause]).toEqual(['working', 'signed-out']);
    expect(await tokensSent()).toEqual(['secret-1']);
  },
);

test('it is in no view, notification, stored item, export, report or log', async () => {
  const { signIn, server, browser, openPopup, history, setSite } = useTokenWorld();
  const seen = [];
  fakeBrowser.storage.local.onChanged.addListener((changes) => void seen.push(changes));
  openPopup().onUpdate = (servers) => seen.push(servers);
  await setSite({ stuckS: 30 });
  const tab = await signIn();
  await until(() => tab.state === 'stuck');
  for (const status of [500, 403, 401]) {
    server.fault = ({ headers }, reply) =>
      !respond(reply, status, `Bad: ${headers.authorization}${status === 401 ? ', secret' : ''}`);
    await tab.forceStop();
    await pass(2 * minute);
    seen.push(tab.server);
  }
  const options = { unstickVersion: '1', withArguments: true, log: await browser.stored('log') };
  seen.push((await history()).map((entry) => reportOf(entry, options)));
  seen.push(toBackup(await browser.stored('settings')), browser.notifications);
  expect(JSON.stringify(await history())).toContain('Bad: Bearer …');
  expect(JSON.stringify([seen, await browser.toolbar()])).not.toMatch(/secret/);
});
