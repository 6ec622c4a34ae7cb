import { describe } from 'vitest';
import * as openCode2 from '@/lib/backends/opencode-2/background';
import * as piWeb from '@/lib/backends/pi-web/background';
import { useApp } from '../rig/suite.ts';
import { testAnswers, testRefusals } from './replies.ts';
import { inOpenCode, inPiWeb } from './replies-by-app.ts';

describe('pi-web with the companion', () => {
  const app = useApp('pi-web', { companion: true });
  testAnswers(piWeb, app, inPiWeb(app));
});

describe('OpenCode 2', () => {
  const app = useApp('opencode-2');
  testAnswers(openCode2, app, inOpenCode(app, 'shell'));
  testRefusals(openCode2, app, inOpenCode(app, 'shell'));
});
