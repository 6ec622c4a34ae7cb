import * as v from 'valibot';
import { bySession, Fields, TextEnd, usageFields } from '@/lib/backends/kit/opencode/schema';
import { detail } from '@/lib/watch/http/response';

// Only the fields that are used. The rest, such as attached files and diffs, is not kept.

/** Any type passes, so that one which isn't known takes only its own session offline. */
export const Active = bySession(v.fallback(v.object({ type: v.string() }), { type: '?' }));

export const SessionInfo = v.object({
  id: v.string(),
  title: detail(v.string()),
  parentID: detail(v.string()),
  location: detail(v.object({ directory: v.string() })),
  /** When its last run began, and when a run last ended. */
  time: v.fallback(v.object({ busy: detail(v.number()), idle: detail(v.number()) }), {}),
});

export const Retry = v.object({
  at: v.number(),
  error: detail(v.object({ message: v.string() })),
});

/** Of a call that has ended. */
export const Outcome = v.object({
  content: detail(v.array(v.looseObject({ text: detail(v.string()) }))),
  error: detail(v.object({ type: detail(v.string()), message: detail(v.string()) })),
  metadata: detail(Fields),
});

const ToolItem = v.object({
  type: v.literal('tool'),
  id: v.string(),
  name: v.string(),
  state: v.variant('status', [
    v.object({ status: v.literal('streaming') }),
    // Its arguments hold its time limit.
    v.object({ status: v.literal('running'), input: Fields }),
    v.object({
      status: v.picklist(['completed', 'error']),
      input: detail(Fields),
      ...Outcome.entries,
    }),
  ]),
  time: v.fallback(v.object({ ran: detail(v.number()), completed: detail(v.number()) }), {}),
});

const otherThan = (type: string) => v.pipe(v.string(), v.notValue(type));
const failure = detail(
  v.pipe(
    v.object({
      message: v.string(),
      status: detail(v.number()),
      retryAfterMs: detail(v.number()),
      response: detail(v.object({ body: v.string() })),
    }),
    v.transform(({ response, ...error }) => ({ ...error, body: response?.body })),
  ),
);

const time = detail(v.object({ created: v.number(), completed: detail(v.number()) }));

const Reply = v.object({
  type: v.literal('assistant'),
  id: v.string(),
  content: v.array(
    v.variant('type', [ToolItem, v.object({ type: otherThan('tool'), text: TextEnd })]),
  ),
  retry: v.optional(Retry),
  finish: detail(v.string()),
  error: failure,
  time,
  ...usageFields,
});

/** A prompt, a compaction, the `idle` message that ends each run, and others. */
const Notice = v.object({
  type: otherThan('assistant'),
  id: detail(v.string()),
  outcome: detail(v.string()),
  error: failure,
  text: detail(v.string()),
  time,
  ...usageFields,
});

export const Message = v.variant('type', [Reply, Notice]);

export const Permission = v.object({
  id: detail(v.string()),
  source: detail(v.object({ messageID: v.string(), id: v.string() })),
  action: v.fallback(v.string(), '?'),
  resources: v.fallback(v.array(v.string()), []),
});

export const Form = v.object({
  id: detail(v.string()),
  title: detail(v.string()),
  fields: v.fallback(
    v.array(
      v.object({
        key: detail(v.string()),
        type: detail(v.string()),
        title: detail(v.string()),
        description: detail(v.string()),
        options: detail(v.array(v.object({ value: v.string(), label: v.string() }))),
      }),
    ),
    [],
  ),
});

export const ListedModel = v.object({
  id: v.string(),
  providerID: v.string(),
  name: detail(v.string()),
  enabled: detail(v.boolean()),
});

export const Shell = v.object({
  id: v.string(),
  command: v.string(),
  metadata: detail(v.object({ sessionID: v.string() })),
  time: detail(v.object({ started: v.number() })),
});

export const McpServer = v.object({
  name: v.string(),
  status: detail(v.object({ status: v.string() })),
});

const list = v.optional(v.array(v.unknown()));

export const InboxItem = v.object({
  id: v.string(),
  type: v.string(),
  payload: detail(
    v.object({
      text: v.string(),
      files: list,
      agents: list,
      skills: list,
      metadata: v.optional(v.object({ attachments: list, comments: list })),
    }),
  ),
});

export const TakenPrompt = detail(
  v.object({
    data: v.object({ payload: v.object({ metadata: v.object({ sender: v.string() }) }) }),
  }),
);

export type SessionInfo = v.InferOutput<typeof SessionInfo>;
export type ToolItem = v.InferOutput<typeof ToolItem>;
export type Reply = v.InferOutput<typeof Reply>;
export type Outcome = v.InferOutput<typeof Outcome>;
export type Retry = v.InferOutput<typeof Retry>;
export type Notice = v.InferOutput<typeof Notice>;
export type Message = v.InferOutput<typeof Message>;
export type InboxItem = v.InferOutput<typeof InboxItem>;
export type Shell = v.InferOutput<typeof Shell>;
/** Something that OpenCode asks of the user. */
export type UserRequest = v.InferOutput<typeof Permission | typeof Form>;
