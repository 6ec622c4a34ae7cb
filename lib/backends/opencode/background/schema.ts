import * as v from 'valibot';
import { bySession, Fields, TextEnd, usageFields } from '@/lib/backends/kit/opencode/schema';
import { digest } from '@/lib/model/digest';
import { detail } from '@/lib/watch/http/response';

// Only the fields that are used. The rest, such as attached files and diffs, is not kept.

export const SessionInfo = v.object({
  id: v.string(),
  title: detail(v.string()),
  directory: v.string(),
  parentID: v.optional(v.string()),
});

export const knownStatuses = ['idle', 'busy', 'retry'];

/** Any type passes, so that one which isn't known takes only its own session offline. */
export const Status = v.fallback(
  v.object({ type: v.string(), message: detail(v.string()), next: detail(v.number()) }),
  { type: '?' },
);

export const Statuses = bySession(Status);

export const MessageInfo = v.object({
  id: v.string(),
  role: v.string(),
  /** The prompt that an assistant's message answers. */
  parentID: v.optional(v.string()),
  error: detail(
    v.object({
      name: detail(v.string()),
      data: detail(
        v.object({
          message: detail(v.string()),
          statusCode: detail(v.number()),
          responseBody: detail(v.string()),
          responseHeaders: detail(v.record(v.string(), v.string())),
        }),
      ),
    }),
  ),
  finish: detail(v.string()),
  /** True on a compaction's. */
  summary: detail(v.boolean()),
  ...usageFields,
  time: v.object({ created: v.number(), completed: v.optional(v.number()) }),
});

const partIds = { id: v.string(), sessionID: v.string(), messageID: v.string() };

const ToolState = v.object({
  status: v.picklist(['pending', 'running', 'completed', 'error']),
  input: v.fallback(Fields, {}),
  output: detail(v.string()),
  error: detail(v.string()),
  /** Their fingerprints. Two screenshots come with the same words. */
  attachments: detail(
    v.array(
      v.pipe(
        v.object({ url: v.string() }),
        v.transform(({ url }) => digest(url)),
      ),
    ),
  ),
  metadata: detail(Fields),
  time: v.optional(v.object({ start: v.number(), end: v.optional(v.number()) })),
});

const ToolPart = v.object({
  ...partIds,
  type: v.literal('tool'),
  callID: detail(v.string()),
  tool: v.string(),
  state: ToolState,
});

export const Part = v.variant('type', [
  ToolPart,
  v.object({
    ...partIds,
    type: v.pipe(v.string(), v.notValue('tool')),
    text: TextEnd,
    /** OpenCode's own words, in a prompt. */
    synthetic: detail(v.boolean()),
    /** On a compaction that the user didn't ask for. */
    auto: detail(v.boolean()),
  }),
]);

export const Message = v.object({ info: MessageInfo, parts: v.array(Part) });

/** Keeps the fields that aren't named, for a part that is to be written back. */
export const WholeMessage = v.object({
  parts: v.array(v.looseObject({ id: v.string(), state: v.optional(ToolState) })),
});

const requestFields = {
  id: v.string(),
  sessionID: v.string(),
  tool: v.optional(v.object({ messageID: v.string(), callID: v.string() })),
};

export const Permission = v.object({
  ...requestFields,
  permission: v.string(),
  patterns: v.fallback(v.array(v.string()), []),
});

export const Question = v.object({
  ...requestFields,
  questions: v.fallback(
    v.array(
      v.object({
        question: v.string(),
        multiple: detail(v.boolean()),
        options: detail(v.array(v.object({ label: v.string() }))),
      }),
    ),
    [],
  ),
});

export const Providers = v.object({
  providers: v.array(
    v.object({
      id: v.string(),
      models: v.record(v.string(), v.object({ name: detail(v.string()) })),
    }),
  ),
});

/** What a prompt was sent with. */
export const PromptSettings = v.object({
  agent: v.string(),
  model: v.object({ providerID: v.string(), modelID: v.string(), variant: detail(v.string()) }),
  variant: detail(v.string()),
  tools: v.optional(v.unknown()),
  system: v.optional(v.unknown()),
  format: v.optional(v.unknown()),
});

export type SessionInfo = v.InferOutput<typeof SessionInfo>;
export type Status = v.InferOutput<typeof Status>;
export type Message = v.InferOutput<typeof Message>;
export type Part = v.InferOutput<typeof Part>;
export type ToolPart = v.InferOutput<typeof ToolPart>;
/** Something that OpenCode asks of the user. */
export type UserRequest = v.InferOutput<typeof Permission | typeof Question>;

export interface McpTools {
  servers: string[];
  /** The tools that belong to none of them, whatever their names suggest. */
  others: string[];
}
