// Unstick's companion: a pi extension that makes Stop work in pi-web.
//
// When you stop or skip a call, it ends that call's processes and frees the session, even if the
// tool ignores its abort signal. It also tells Unstick how every running session is doing.
//
//   /unstick settle [session…]   frees sessions that hang where an abort can't reach
//   /unstick skip <call>         fails one tool call, and lets the agent carry on
//   /unstick repair              closes the calls that a restart left open
//   /unstick processes on|off    whether a stop ends processes; kept in unstick.json
//   /unstick remove              deletes this file
//
// It rests on pi-web's internals, and does nothing where they differ or in the pi terminal program.
// It is installed as one file so that it can be read, copied and deleted as one.

import fs from 'node:fs';
import path from 'node:path';
import url from 'node:url';
import { Companion, installedFile, usage, version } from './companion.ts';

interface Pi {
  registerCommand(
    name: string,
    command: {
      description: string;
      handler(args: string, context: { sessionManager: { getSessionId(): string } }): Promise<void>;
    },
  ): void;
}

const globals = globalThis as {
  __piSessions?: unknown;
  __unstickCompanion1?: { isRemoved: boolean };
  __unstickCompanion2?: Companion;
};

const ownFile = () => url.fileURLToPath(import.meta.url);

/** pi loads a copy of this file for each project, and all must share one. */
function start(registry: Map<string, unknown>) {
  // Version 1 stays in memory after an update. It sees its running calls out, and takes no more.
  if (globals.__unstickCompanion1) globals.__unstickCompanion1.isRemoved = true;
  const running = globals.__unstickCompanion2;
  if (running && !running.lifetime.signal.aborted) return running;
  globals.__unstickCompanion2 = new Companion(registry);
  return globals.__unstickCompanion2;
}

/** Moves an uploaded copy to where pi loads extensions from. */
function install() {
  fs.mkdirSync(path.dirname(installedFile()), { recursive: true });
  fs.copyFileSync(ownFile(), installedFile());
  fs.rmSync(ownFile());
}

export default function load(pi: Pi) {
  const registry = globals.__piSessions;
  // pi keeps a compiled copy for a while after the file is removed.
  if (!(registry instanceof Map) || !fs.existsSync(ownFile())) return;
  const companion = start(registry);
  // An uploaded copy runs beside the installed one for a moment, so it needs a name of its own.
  const isSetup = path.basename(ownFile()) === 'unstick-setup.ts';
  pi.registerCommand(isSetup ? 'unstick-setup' : 'unstick', {
    description: `Unstick companion v${version}: ${usage}`,
    async handler(args, { sessionManager }) {
      const words = args.trim().split(/\s+/);
      if (isSetup && words[0] === 'install') install();
      else await companion.obey(words, sessionManager.getSessionId());
    },
  });
}
