import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { versionReport } from '@/components/common/version-report';
import { reportOf } from '@/components/options/report';
import { second } from '@/lib/model/time';
import { edited } from '../unit/support/profiles.ts';
import { respond } from './harness/network.ts';
import { createWorld, origin, pass, until } from './harness/world.ts';

const base64 = (text, alphabet: BufferEncoding = 'base64') => Buffer.from(text).toString(alphabet);
const marks = (text, spell) => text.replace(/[^a-z\d]/gi, (mark) => spell(mark.charCodeAt(0)));

const encodings = {
  plain: (text) => text,
  url: encodeURIComponent,
  'url, lower case': (text) => marks(text, (code) => `%${code.toString(16)}`),
  'url, twice': (text) => encodeURIComponent(encodeURIComponent(text)),
  'form, decoded': (text) => text.replaceAll('+', ' '),
  'JSON with \\/': (text) => JSON.stringify(text).replaceAll('/', '\\/'),
  'JSON with \\u': (text) => marks(text, (code) => `\\u00${code.toString(16)}`),
  html: (text) => marks(text, (code) => `&#x${code.toString(16)};`),
  base64,
  'base64 of the header': (text) => base64(`Bearer ${text}`),
  'base64url of a login': (text) => base64(`user:${text}`, 'base64url'),
};

/** A token's middle has only letters and digits, so any escaping of the token leaves it to be found. */
const part = (pattern) => fc.stringMatching(pattern);
const tokens = fc.record({
  start: part(/^[a-z][/+._~&<"\\-]{1,3}$/),
  middle: part(/^Z[A-Za-z0-9]{23}$/),
  end: part(/^[/+.][a-z0-9]{1,4}={0,2}$/),
});

const tracesOf = (middle) =>
  [0, 1, 2].flatMap((skip) => [middle.slice(skip), base64(middle.slice(skip, skip + 18))]);

const source = edited({
  origin,
  version: 2,
  headers: { Authorization: { from: 'localStorage', key: 'token', prefix: 'Bearer ' } },
  'status.0.read': {
    state: '$.status',
    run: '$.run',
    title: '$.title',
    tool: '$.tool',
    args: '$.args',
  },
});

/** All that is shown or stored while a server quotes `token` as `quote`, wherever it can. */
async function exposedBy(token, quote) {
  const { network, browser, open, openPopup, history, setSite, end } = createWorld();
  const hung = {
    status: 'busy',
    run: 1,
    title: quote,
    tool: 'bash',
    args: { [quote]: `curl ${quote}` },
  };
  let answer = [200, hung];
  network.servers.set(origin, ({ method }, reply) =>
    method === 'GET' ? respond(reply, ...answer) : respond(reply, 500, `Bad token ${quote}`),
  );
  try {
    const exposed = [];
    fakeBrowser.storage.local.onChanged.addListener((changes) => void exposed.push(changes));
    await fakeBrowser.storage.local.set({ profiles: { [origin]: source } });
    await setSite({ stuckS: 5 });
    const popup = openPopup();
    popup.onUpdate = (servers) => exposed.push(servers);
    browser.api.tabs.query = async () => [{ id: 1, url: `${origin}/` }];
    browser.api.scripting.executeScript = async () => [{ result: [token] }];
    const credentials = { Authorization: `Bearer ${token}` };
    const tab = open(undefined, { backend: 'custom', sessionId: 's', credentials });
    await until(() => tab.state === 'stuck');

    for (answer of [
      [200, hung],
      [200, { status: quote }],
      [400, { error: quote }],
      [502, quote],
    ]) {
      await tab.forceStop();
      const trial = popup.send('testProfile', { source, session: 's' });
      await pass(20 * second);
      expect((await trial).exchanges[0].response).toContain('…');
      exposed.push(await trial, versionReport(tab.server, tab.view, { userAgent: '' }));
    }
    const options = { unstickVersion: '1', withArguments: true, log: await browser.stored('log') };
    const reports = (await history()).map((entry) => reportOf(entry, options));
    expect(reports.join()).toMatch(/curl .*…/);
    return JSON.stringify([exposed, reports, browser.notifications, browser.errors]);
  } finally {
    await end();
  }
}

test.for(Object.keys(encodings))(
  'a quoted token reaches no view, Test, stored item, notification, report or log: %s',
  (name) =>
    fc.assert(
      fc.asyncProperty(tokens, async ({ start, middle, end }) => {
        const token = start + middle + end;
        const exposed = await exposedBy(token, encodings[name](token));
        expect(tracesOf(middle).filter((trace) => exposed.includes(trace))).toEqual([]);
      }),
      { seed: 6 + name.length, numRuns: 4, endOnFailure: true },
    ),
);
