import type { Message } from '@/lib/model/message';
import type { Figure } from '@/lib/model/totals';

/** A backend's `meta.ts`. Every runtime loads all of them, so they must stay tiny. */
export interface BackendMeta {
  /** Users' settings hold it, so it never changes. */
  id: string;
  name: Message | string;
  /** The backend whose switch in a site's settings is this one's too, as for an app's rewrite. */
  sharesSwitchWith?: string;
  /** Recognises the app. It runs on every enabled page, so it sends no request to any other app. */
  detect(): boolean | Promise<boolean>;
  /** The last in docs/versions.md that was run or emulated. A failure on a newer one says so. */
  newestTested?: string;
  /** The figures of `Actor.totals` that it fills. The options mark a budget for any other. */
  reports?: Figure[];
  /** Present if the app, or a proxy in front of it, may ask for an HTTP Basic login. */
  auth?: BasicAuth;
}

export interface BasicAuth {
  /** A realm that the app challenges with, though its own page signs in another way. */
  exceptRealm?: string;
}

const modules = import.meta.glob<BackendMeta>('./*/meta.ts', { eager: true, import: 'default' });

/** By id. */
export const metas = new Map(
  Object.entries(modules).map(([path, meta]) => [meta.id, { ...meta, folder: path.split('/')[1] }]),
);

/** What a site's settings call a backend. */
export const switchOf = (id: string) => metas.get(id)?.sharesSwitchWith ?? id;
