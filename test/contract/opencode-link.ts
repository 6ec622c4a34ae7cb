import * as api from '@/lib/backends/opencode/background';
import { requestFor } from '@/lib/model/views';
import { connect } from './connect.ts';

/** OpenCode's API half, by actor. `tamper(url)` may answer a request in the server's place. */
export async function linkTo(app, tamper) {
  const link = await connect(api, app, ({ url }) => tamper?.(new URL(url)));
  return {
    ...link,
    requests: () => link.sent.map(({ method, url }) => `${method} ${new URL(url).pathname}`),
    actor: async (id) => (await link.read(id)).actors[0],
    /** Each report on a session that came unasked. */
    told: (id) => link.updates.filter((update) => update.id === id).map(({ actors }) => actors[0]),
    order: (action, actor, details) =>
      link.stop({ ...requestFor(action, actor, actor), ...details }),
  };
}
