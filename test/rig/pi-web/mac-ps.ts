import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The folder that comes first in the server's `PATH`. */
export const binIn = (home) => join(home, '.bin');

function writePs(home, body) {
  mkdirSync(binIn(home), { recursive: true });
  // Linux may lack the locale that every Mac has.
  const locale = '[ "$(uname)$LC_CTYPE" = Linuxen_US.UTF-8 ] && export LC_CTYPE=C.UTF-8';
  const script = `#!/bin/sh\n${locale}\n${body}\nexec /bin/ps "$@"\n`;
  writeFileSync(join(binIn(home), 'ps'), script, { mode: 0o755 });
}

export const showEnvironments = (home) => writePs(home, '');

/** macOS hides those of Apple's own programs. This hides them all. */
export const hideEnvironments = (home) =>
  writePs(home, '[ "$1" = axeww ] && shift && set -- axww "$@"');

/** It prints all that was asked for, and then fails. */
export const breakPs = (home, flags = 'axww|axeww') =>
  writePs(home, `case "$1" in ${flags}) /bin/ps "$@"; exit 1;; esac`);
