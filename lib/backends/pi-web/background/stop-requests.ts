import * as v from 'valibot';
import type { StopRequests } from '@/lib/background/backend';
import { second } from '@/lib/model/time';

const abort = v.object({ type: v.picklist(['abort', 'abort_bash', 'abort_compaction']) });

export const stopRequests: StopRequests = {
  paths: ['/api/agent/*'],
  graceMs: second,
  match({ url, json }) {
    const id = /^\/api\/agent\/([^/]+)$/.exec(url.pathname)?.[1];
    return id && v.is(abort, json) ? { sessionId: decodeURIComponent(id) } : undefined;
  },
};
