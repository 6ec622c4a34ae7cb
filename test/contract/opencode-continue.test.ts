import { describe, expect, test } from 'vitest';
import * as version1 from '@/lib/backends/opencode/background';
import * as version2 from '@/lib/backends/opencode-2/background';
import { fetchOptions } from '@/lib/platform/relay';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect } from './connect.ts';

const text = 'Carry on';

/** Two browsers' Continue of one run. Each request is held until both have made theirs. */
async function twoBrowsers(backend, app, sessionId) {
  const held = [];
  const route = async (request, signal) => {
    if (request.method === 'POST') {
      await new Promise((release) => {
        if (held.push(release) >= 2) for (const one of held) one();
      });
    }
    return app.route?.(request, signal) ?? fetch(request.url, fetchOptions(request, signal));
  };
  const links = await Promise.all(
    [1, 2].map(() => connect(backend, { origin: app.origin, route })),
  );
  const send = ({ connection }, key = 'first end') =>
    connection.prompt({ sessionId, actorId: sessionId, text, key }, AbortSignal.timeout(30_000));
  return { links, send };
}

const timesAsked = (app) => app.model.prompts.filter((prompt) => prompt.includes(text)).length;

describe('OpenCode 1', () => {
  const app = useApp('opencode');
  const answers = (id, count) =>
    until('it has answered', async () => {
      const replies = (await app.transcript(id)).filter(({ info }) => info.finish);
      return replies.length === count && (await app.status(id)) === 'idle';
    });

  test("two Continues at once are one, with the run's own settings", async () => {
    const { id } = await app.api('/session', { body: { title: 'Plan' } });
    const own = { agent: 'plan', tools: { bash: false }, system: 'Be brief' };
    const model = { providerID: 'test', modelID: 'other' };
    const parts = [{ type: 'text', text: 'Plan it' }];
    await app.api(`/session/${id}/message`, { body: { ...own, model, variant: 'deep', parts } });

    const { links, send } = await twoBrowsers(version1, app, id);
    await Promise.all(links.map((link) => send(link)));
    await answers(id, 2);
    const messages = await app.transcript(id);
    expect(messages.map(({ info }) => info.role).join()).toBe('user,assistant,user,assistant');
    expect(messages[2]).toMatchObject({
      info: { ...own, model: { ...model, variant: 'deep' } },
      parts: [{ text }],
    });
    const ids = messages.map(({ info }) => info.id);
    expect([ids.toSorted(), timesAsked(app)]).toEqual([ids, 1]);

    expect(await send(links[1])).toBe('duplicate');
    expect(await send(links[1], 'second end')).toBeUndefined();
    await answers(id, 3);
  });
});

describe('OpenCode 2', () => {
  const app = useApp('opencode-2');
  const answers = (id, count) =>
    until('it has answered', async () => {
      const ends = (await app.transcript(id)).filter(({ type }) => type === 'idle');
      return ends.length === count && !(await app.isRunning(id));
    });

  test("two Continues at once are one, with the run's own settings", async () => {
    const own = { agent: 'plan', model: { providerID: 'test', id: 'other', variant: 'deep' } };
    const location = { directory: app.project };
    const { id } = await app.api('/session', { body: { title: 'Plan', location, ...own } });
    await app.send(id, 'Plan it');
    await answers(id, 1);

    const { links, send } = await twoBrowsers(version2, app, id);
    const results = await Promise.all(links.map((link) => send(link)));
    expect(results.toSorted()).toEqual(['duplicate', undefined]);
    await answers(id, 2);
    const messages = (await app.transcript(id)).filter(({ type }) =>
      ['user', 'assistant', 'idle'].includes(type),
    );
    expect(messages.slice(-4)).toMatchObject([
      { type: 'idle' },
      { type: 'user', text },
      { type: 'assistant', ...own },
      { type: 'idle' },
    ]);
    const ids = messages.slice(-4).map((message) => message.id);
    expect([ids.toSorted(), timesAsked(app)]).toEqual([ids, 1]);

    expect(await send(links[1])).toBe('duplicate');
    expect(await send(links[1], 'second end')).toBeUndefined();
    await answers(id, 3);
  });
});
