import { expect, test } from 'vitest';
import { versionReport } from '@/components/common/version-report';
import meta from '@/lib/backends/pi-web/meta';
import { minute, second } from '@/lib/model/time';
import { isNewer, mayBeVersionFault } from '@/lib/model/version';
import { hangs } from './harness/agent.ts';
import { answer, refuse, respond } from './harness/network.ts';
import { pass, until, useWorld } from './harness/world.ts';

const changed = answer(200, { runningSessionIds: 'A private title' });

/** A watched session, on a server whose `version` and `fault` a test may change. */
async function watchOn(version) {
  const world = useWorld();
  const server = { version, fault: undefined };
  const isVersion = ({ path }) => path === '/api/app-update';
  world.network.fault = (request, reply, forward) => {
    if (isVersion(request)) respond(reply, 200, { currentVersion: server.version });
    else (server.fault ?? (() => forward()))(request, reply, forward);
  };
  const { tab } = await world.watch('Deploy', hangs);
  return {
    server,
    tab,
    asked: () => world.network.requests.filter(isVersion).length,
    isTold: () => Boolean(tab.server.untested) && mayBeVersionFault(tab.server.failure, tab.view),
    report: () => versionReport(tab.server, tab.view, { unstickVersion: '1', userAgent: 'UA' }),
  };
}

test.each([
  ['0.10.0', '0.9.3', true],
  ['v2.4.0-ab12', '2.3', true],
  ['3.0', '2.2.5', true],
  ['2.3.9', '2.3', false],
  ['2.2.5-beta', '2.2.5', false],
  ['1.20.0', '2.2.5', false],
  ['local', '2.2.5', false],
  ['9f3a11c', '2.2.5', false],
])('%s newer than %s: %s', (version, tested, expected) => {
  expect(isNewer(version, tested)).toBe(expected);
});

test('a newer version is asked for and told only while something fails', async () => {
  const { server, tab, asked, isTold, report } = await watchOn('99.0.0');
  await pass(minute);
  expect([asked(), isTold()]).toEqual([0, false]);
  server.fault = changed;
  await until(isTold);
  expect(report()).toBe(`## A failure on an untested version

- App: \`pi-web\`, version \`99.0.0\`
- Unstick 1, tested up to ${meta.newestTested}
- Browser: \`UA\`
- Failure: not-understood, at \`runningSessionIds\`
`);
  await pass(2 * minute);
  expect(asked()).toBe(1);
  server.fault = undefined;
  await until(() => tab.state === 'working');
  expect(isTold()).toBe(false);
});

test('a stop that is refused is told too, with its steps', async () => {
  const { server, tab, isTold, report } = await watchOn('99.0.0');
  server.fault = (request, reply, forward) =>
    request.method === 'GET' ? forward() : respond(reply, 403);
  await tab.forceStop();
  await until(isTold);
  expect(report()).toMatch(/Action: stop, .*Steps tried.*refused 403/s);
});

test.each([
  ['a tested version', meta.newestTested, changed],
  ['a server that is down', '99.0.0', refuse],
  ['a gateway whose server is down', '99.0.0', answer(502)],
  ['a login that has run out', '99.0.0', answer(401)],
])('%s gets no blame', async (_, version, fault) => {
  const { server, tab, isTold } = await watchOn(version);
  server.fault = fault;
  await until(() => tab.state === 'offline');
  await pass(minute);
  expect(isTold()).toBe(false);
});

test('an upgrade while the server is watched is noticed', async () => {
  const { server, tab, asked, isTold } = await watchOn(meta.newestTested);
  server.fault = changed;
  await until(() => asked() === 1);
  server.fault = refuse;
  await until(() => tab.server.failure.cause === 'unreachable');
  Object.assign(server, { version: '99.0.0', fault: changed });
  await until(isTold, 20 * second);
});
