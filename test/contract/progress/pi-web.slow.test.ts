import { describe } from 'vitest';
import * as backend from '@/lib/backends/pi-web/background';
import { useApp } from '../../rig/suite.ts';
import { testScenes } from './play.ts';

describe.each([
  ['with the companion', { companion: true }],
  ['without it', undefined],
])('pi-web %s', (_, options) => {
  const app = useApp('pi-web', options);
  testScenes(backend, app, {
    shell: (command) => ['bash', { command }],
    read: (path) => ['read', { path }],
    edit: (path, oldText, newText) => ['edit', { path, edits: [{ oldText, newText }] }],
    project: () => app.project,
    send: (id, message) => app.command(id, { type: 'prompt', message }),
  });
});
