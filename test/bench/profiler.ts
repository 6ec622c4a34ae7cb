import { writeFile } from 'node:fs/promises';
import { Session } from 'node:inspector/promises';

/** A pi extension that profiles the server: `/profile start`, and then `/profile <file>`. */
export default function profiler(pi) {
  pi.registerCommand('profile', {
    async handler(word) {
      if (word !== 'start') {
        const { profile } = await globalThis.profiling.post('Profiler.stop');
        return writeFile(word, JSON.stringify(profile));
      }
      globalThis.profiling = new Session();
      globalThis.profiling.connect();
      await globalThis.profiling.post('Profiler.enable');
      await globalThis.profiling.post('Profiler.start');
    },
  });
}
