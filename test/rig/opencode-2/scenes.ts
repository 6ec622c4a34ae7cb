import { until } from '../until.ts';

export { hungQuery, hungTool, question, quotaError } from '../opencode/scenes.ts';

export const shell = (command, more) => ['shell', { command, timeout: 3_600_000, ...more }];
export const silentShell = shell('sleep 3000');
export const printingShell = shell('while sleep 0.2; do echo checked $((n += 1)); done');
export const needsPermission = ['shell', { command: 'echo deploy to production' }];
export const hungScript = ['execute', { code: 'return await tools.stock.query({})' }];

/** A call that starts a subagent, whose model then plays `turns`. */
export function subagent(app, prompt, ...turns) {
  app.model.script(prompt, ...turns);
  return ['subagent', { agent: 'lead', description: prompt, prompt }];
}

export const inBackground = ([tool, input]) => [tool, { ...input, background: true }];

/** Waits until `count` calls of the session have begun. */
export const begun = (app, id, count = 1) =>
  until(`the calls of ${id} have begun`, async () => {
    const calls = await app.calls(id);
    return calls.length >= count && calls.every(({ time }) => time.ran) && calls;
  });

/** A session that has made `calls` side by side. Resolves to its id once all have begun. */
export async function calling(app, prompt, ...calls) {
  const id = await app.run(prompt, { calls });
  await begun(app, id, calls.length);
  return id;
}

/** The id of the subagent with this description, once its first call has begun. */
export async function childOf(app, parentId, description) {
  const { id } = await until(`"${description}" has a session`, async () =>
    (await app.api(`/session?parentID=${parentId}`)).find(({ title }) =>
      title.includes(description),
    ),
  );
  await begun(app, id);
  return id;
}

/** How each of a session's calls stands. */
export const outcomes = async (app, id) => (await app.calls(id)).map(({ state }) => state.status);
