import fs from 'node:fs';
import path from 'node:path';
import url from 'node:url';
import { Companion, installedFile, usage } from './companion.ts';
import { version } from './protocol.ts';

interface Pi {
  registerCommand(
    name: string,
    command: {
      description: string;
      handler(args: string, context: { sessionManager: { getSessionId(): string } }): Promise<void>;
    },
  ): void;
}

/** What each version may expect of the one that it finds in the server. */
interface Running extends Pick<Companion, 'lifetime' | 'obey'> {
  version?: number;
  supervisor?: { endsProcesses: boolean };
}

// All versions share this one slot, so that a copy which pi has kept compiled can't start beside
// its successor. The name must therefore stay as it is.
const globals = globalThis as { __piSessions?: unknown; __unstickCompanion2?: Running };

const ownFile = () => url.fileURLToPath(import.meta.url);

/** pi loads a copy of this file for each project, and all must share one: the newest. */
function start(registry: Map<string, unknown>): Running {
  const found = globals.__unstickCompanion2;
  if (found && !found.lifetime.signal.aborted && (found.version ?? 0) >= version) return found;
  found?.lifetime.abort();
  const companion = new Companion(registry);
  const obey = companion.obey.bind(companion);
  if (found) {
    // Its guards stay around the calls that are out, and loaded sessions still have its command.
    if (found.supervisor) found.supervisor.endsProcesses = false;
    found.obey = obey;
  }
  globals.__unstickCompanion2 = { version, lifetime: companion.lifetime, obey };
  return globals.__unstickCompanion2;
}

/** Moves an uploaded copy to where pi loads extensions from, but never over a newer one. */
function install(running: Running) {
  fs.mkdirSync(path.dirname(installedFile()), { recursive: true });
  if (running.version === version) fs.copyFileSync(ownFile(), installedFile());
  fs.rmSync(ownFile());
}

export default function load(pi: Pi) {
  const registry = globals.__piSessions;
  // pi keeps a compiled copy for a while after the file is removed.
  if (!(registry instanceof Map) || !fs.existsSync(ownFile())) return;
  const running = start(registry);
  // An uploaded copy runs beside the installed one for a moment, so it needs a name of its own.
  const isSetup = path.basename(ownFile()) === 'unstick-setup.ts';
  pi.registerCommand(isSetup ? 'unstick-setup' : 'unstick', {
    description: `Unstick companion v${running.version}: ${usage}`,
    async handler(args, { sessionManager }) {
      const words = args.trim().split(/\s+/);
      if (isSetup && words[0] === 'install') install(running);
      else await running.obey(words, sessionManager.getSessionId());
    },
  });
}
