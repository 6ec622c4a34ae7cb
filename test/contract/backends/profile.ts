import { exampleFor } from '../../rig/example-profile.ts';
import startOpenCode from './opencode.ts';

/** The example profile of the docs, on the real OpenCode. */
export default async function start() {
  const app = await startOpenCode();
  return { ...app, profile: exampleFor(app.origin) };
}
