import { describe } from 'vitest';
import * as openWebUi from '@/lib/backends/open-webui/background';
import * as openCode from '@/lib/backends/opencode/background';
import * as piWeb from '@/lib/backends/pi-web/background';
import { useApp } from '../rig/suite.ts';
import { testAnswers, testRefusals } from './replies.ts';
import { inOpenCode, inPiWeb, shellPermission } from './replies-by-app.ts';

describe('pi-web with no companion, and no retries of its own', () => {
  const app = useApp('pi-web', { settings: { retry: { enabled: false } } });
  testAnswers(piWeb, app, inPiWeb(app));
  testRefusals(piWeb, app, inPiWeb(app));
});

describe('OpenCode 1', () => {
  const app = useApp('opencode');
  testAnswers(openCode, app, inOpenCode(app, 'bash'));
  testRefusals(openCode, app, inOpenCode(app, 'bash'));
});

describe('Open WebUI', () => {
  const app = useApp('open-webui');
  testAnswers(openWebUi, app, {
    run: (...script) => app.runWith({ params: { tool_approval_mode: 'ask' } }, ...script),
    permission: (word) => shellPermission('shell', word),
    record: (id) => app.reply(id),
  });
});
