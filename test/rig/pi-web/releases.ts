import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { createParser } from 'eventsource-parser';

// Other releases' wire behaviour, for `proxy.setRelease` to put on the real 0.9.3.

/** 0.9.3 writes a stream's replay at once, so it has all arrived by then. */
const replayMs = 20;
const updateHeldMs = 150;

const without = (object, ...keys) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));

/**
 * `answers` rewrites JSON answers, by path. `stream(send)` makes the handler of one stream's events.
 * `missing` matches routes that the release doesn't have, and `ignored` lists query parameters.
 */
function release({ answers, stream, missing, ignored = [] }) {
  return (request, response, forward) => {
    const url = new URL(request.url, 'http://127.0.0.1');
    const { pathname } = url;
    if (missing?.test(pathname)) return response.writeHead(404).end();

    async function rewriteEvents(answer) {
      const onEvent = stream((event) => response.write(`data: ${JSON.stringify(event)}\n\n`));
      const parser = createParser({
        onEvent: ({ data }) => onEvent(JSON.parse(data)),
        onComment: () => response.write(':\n\n'),
      });
      for await (const text of answer.setEncoding('utf8')) parser.feed(text);
    }
    async function rewriteAnswer(answer) {
      response.write(JSON.stringify(answers[pathname](await json(answer))));
    }

    if (/^\/api\/agent\/[^/]+\/events$/.test(pathname)) return forward({ body: rewriteEvents });
    if (answers[pathname]) return forward({ body: rewriteAnswer });
    if (!ignored.some((name) => url.searchParams.has(name))) return forward();
    for (const name of ignored) url.searchParams.delete(name);
    forward({ url: pathname + url.search });
  };
}

const oldest = release({
  missing: /^\/api\/(app-update|subagents)/,
  ignored: ['tail', 'before'],
  answers: {
    '/api/agent/running': ({ runningSessionIds }) => ({ runningSessionIds }),
    '/api/plugins': (answer) => without(answer, 'standaloneExtensions'),
  },
  stream(send) {
    let connectedAt;
    return (event) => {
      const { type } = event;
      connectedAt ??= Date.now();
      const isReplay = Date.now() - connectedAt < replayMs;
      if (isReplay && (type === 'tool_execution_start' || type === 'message_start')) return;
      if (type === 'tool_execution_update' || type === 'extension_ui_closed') return;
      send(without(event, 'assistantMessageEvent', 'isStreaming'));
    };
  },
});

const newest = release({
  answers: {
    '/api/app-update': (answer) => ({ ...answer, currentVersion: '0.12.0' }),
    // 0.9.3 doesn't know this folder, so it refuses it until it has been validated.
    '/api/default-cwd'(answer) {
      const cwd = join(dirname(answer.cwd), 'pi-cwd', answer.cwd.replace(/\D/g, '').slice(-8));
      mkdirSync(cwd, { recursive: true });
      return { cwd };
    },
  },
  stream(send) {
    const held = new Map();
    function flush() {
      for (const update of held.values()) send(update);
      held.clear();
    }
    return (event) => {
      const { type, toolCallId, message } = event;
      if (type === 'tool_execution_update') {
        if (held.size === 0) setTimeout(flush, updateHeldMs);
        held.set(toolCallId, event);
      } else if (type === 'tool_execution_end') {
        held.delete(toolCallId);
        send(without(event, 'result'));
      } else if (type === 'message_start' && message.role !== 'assistant') {
        send({ type, message: { role: message.role } });
      } else if (type === 'bash_execution_update') {
        send({ type: 'bash_output', output: event.delta });
      } else send(event);
    };
  },
});

/** 0.12 stands for 0.10 and 0.11 too, which have some of its changes. */
export const releases = { '0.8.6': oldest, '0.12': newest };
