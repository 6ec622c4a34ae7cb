import { question } from '../rig/opencode/scenes.ts';

/** Its output is not in its text, and the app asks about its parts, not the whole. */
export function shellPermission(tool, word) {
  const command = `echo deploy ${word} | tr a-z A-Z && true`;
  return { call: [tool, { command }], text: command, result: `DEPLOY ${word.toUpperCase()}` };
}

export const inOpenCode = (app, shell) => ({
  permission: (word) => shellPermission(shell, word),
  choice: { call: question, result: /answers":\[\["Asia"|=\\+"Asia/ },
  record: (id) => app.transcript(id),
  // OpenCode 1 retries every 429 by itself.
  limit: (seconds) => ({
    status: shell === 'bash' ? 403 : 429,
    message: 'You have hit your usage limit.',
    headers: { 'retry-after': `${seconds}` },
  }),
});

export const inPiWeb = (app) => ({
  permission: () => ({
    call: ['asks_first', {}],
    text: 'Deploy to production?\nThis is live.',
    result: 'confirmed: true',
  }),
  choice: { call: ['asks_which', {}], result: /chosen: Asia/ },
  record: (id) => app.results(id),
  limit: (seconds) => ({
    status: 429,
    message: 'The usage limit has been reached',
    fields: { type: 'usage_limit_reached', resets_in_seconds: seconds },
  }),
});
