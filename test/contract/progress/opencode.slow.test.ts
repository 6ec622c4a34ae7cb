import { describe } from 'vitest';
import * as version1 from '@/lib/backends/opencode/background';
import * as version2 from '@/lib/backends/opencode-2/background';
import * as profile from '@/lib/backends/profile/background';
import { exampleFor } from '../../rig/example-profile.ts';
import { useApp } from '../../rig/suite.ts';
import { testScenes } from './play.ts';

const usage = { prompt_tokens: 199_000, completion_tokens: 100, total_tokens: 199_100 };

describe('OpenCode 1', () => {
  const app = useApp('opencode');
  testScenes(version1, app, {
    shell: (command) => ['bash', { command }],
    read: (filePath) => ['read', { filePath }],
    edit: (filePath, oldString, newString) => ['edit', { filePath, oldString, newString }],
    project: () => app.project,
    send: (id, prompt) => app.send(id, prompt),
    goesOnAfter: 'network_hiccup',
    compaction: { usage, prompt: 'Here is the conversation so far' },
  });
});

// After a finish reason that it doesn't know, it retries and says so, at most ten times.
describe('OpenCode 2', () => {
  const app = useApp('opencode-2');
  testScenes(version2, app, {
    shell: (command) => ['shell', { command }],
    read: (path) => ['read', { path }],
    edit: (path, oldString, newString) => ['edit', { path, oldString, newString }],
    project: () => app.project,
    send: (id, prompt) => app.send(id, prompt),
    compaction: { usage, prompt: 'Return only the structured summary' },
  });
});

describe('OpenCode 1, by the example profile', () => {
  const app = useApp('opencode');
  const unseen = 'A profile reads no output of a call, and no text that is still streaming';
  const hidden = ['a question on the terminal', 'text of counted steps', 'text of emoji'];
  testScenes(profile, app, {
    profile: () => exampleFor(app.origin),
    shell: (command) => ['bash', { command }],
    read: (filePath) => ['read', { filePath }],
    edit: (filePath, oldString, newString) => ['edit', { filePath, oldString, newString }],
    project: () => app.project,
    goesOnAfter: 'network_hiccup',
    except: Object.fromEntries([...hidden, 'a server in the foreground'].map((it) => [it, unseen])),
  });
});
