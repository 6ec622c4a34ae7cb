import * as version1 from '@/lib/backends/opencode/background';
import { requestFor } from '@/lib/model/views';
import { connect } from './connect.ts';

/** OpenCode's background half, by actor. `tamper(url)` may respond to a request in the server's place. */
export async function linkTo(app, tamper, backend = version1) {
  const link = await connect(backend, app, ({ url }) => tamper?.(new URL(url)));
  return {
    ...link,
    fail(newTamper) {
      tamper = newTamper;
    },
    requests: () => link.sent.map(({ method, url }) => `${method} ${new URL(url).pathname}`),
    actor: async (id) => (await link.read(id)).actors[0],
    /** Each report on a session that came unasked. */
    updatesOf: (id) =>
      link.updates.filter((update) => update.id === id).map(({ actors }) => actors[0]),
    act: (action, actor, details) => link.stop({ ...requestFor(action, actor, actor), ...details }),
  };
}
