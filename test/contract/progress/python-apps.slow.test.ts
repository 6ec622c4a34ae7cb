import { describe } from 'vitest';
import * as openWebUi from '@/lib/backends/open-webui/background';
import * as openHands from '@/lib/backends/openhands/background';
import openWebUiChat from '../../rig/open-webui/chat.ts';
import openHandsChat from '../../rig/openhands/chat.ts';
import { useApp } from '../../rig/suite.ts';
import { testScenes } from './play.ts';

const unseen = "A call's output is not served until the call ends";
const except = { 'a question on the terminal': unseen, 'a server in the foreground': unseen };
const inBrowser = "The model's text comes by a WebSocket, so a browser test plays that";

describe('OpenHands', () => {
  const app = useApp('openhands');
  testScenes(openHands, app, {
    // Its own detector would end some of these runs first.
    run: (...script) => app.runWith({ stuck_detection: false }, ...script),
    shell: openHandsChat.shell,
    send: (id, prompt) => app.send(id, prompt),
    except: { ...except, 'text of counted steps': inBrowser, 'text of emoji': inBrowser },
  });
});

describe('Open WebUI', () => {
  const app = useApp('open-webui');
  testScenes(openWebUi, app, {
    shell: openWebUiChat.shell,
    send: (id, prompt) => app.send(id, prompt),
    except,
  });
});
