import { borrowApp } from '../../../rig/borrow.ts';
import { exampleFor } from '../../../rig/example-profile.ts';
import { calling, hungTool } from '../../../rig/opencode/scenes.ts';
import { prints } from './opencode.ts';

/** The example profile of the docs, on the real OpenCode. */
export default async function arrange(own) {
  const app = own(await borrowApp('opencode'));
  return {
    app: { ...app, profile: exampleFor(app.origin) },
    stuckMs: 6000,
    lengthMs: 10_000,
    states: {
      [await app.run('Has ended')]: 'idle',
      [(await calling(app, 'Hangs', hungTool)).id]: 'stuck',
      [(await calling(app, 'Prints', prints)).id]: 'working',
    },
    needs: { 'GET /session/*': 'directory', 'GET /session/status': 'type' },
    // A profile has no stream, and output that is no longer served looks like none being written.
    except: [/^remove .*\.parts(\[\*\]\.state(\.metadata(\.output)?)?)?: working shown as stuck$/],
  };
}
