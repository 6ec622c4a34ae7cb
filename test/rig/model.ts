import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { serve } from './loopback.ts';

const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');

const usualUsage = { prompt_tokens: 900, completion_tokens: 100, total_tokens: 1000 };

function openStream(response, usage = usualUsage) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (delta, finish_reason = null) => {
    const choices = [{ index: 0, delta, finish_reason }];
    const chunk = { id: 'scripted', model: 'm', choices, ...(finish_reason && { usage }) };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  send({ role: 'assistant', content: '' });
  return send;
}

/** A word at a time: new ones, or those that it `repeats`. */
async function drip({ dripMs, ms = Infinity, repeats, isReasoning }, send, response) {
  const words = repeats?.match(/\S+\s*/g);
  for (let count = 0; count * dripMs < ms; count++) {
    await delay(dripMs, undefined, { ref: false });
    if (response.destroyed) return;
    const word = words?.[count % words.length] ?? `word${count} `;
    send({ [isReasoning ? 'reasoning_content' : 'content']: word });
  }
}

async function play(turn, response) {
  await turn.after;
  if (turn.thinkMs) await delay(turn.thinkMs, undefined, { ref: false });
  if (turn.status) {
    response.writeHead(turn.status, { 'content-type': 'application/json', ...turn.headers });
    response.end(JSON.stringify({ error: { message: turn.message, ...turn.fields } }));
    return;
  }
  const send = openStream(response, turn.usage);
  if (turn.text) send({ content: turn.text });
  if (turn.stall) return;
  if (turn.dripMs) await drip(turn, send, response);
  for (const [index, [name, args]] of (turn.calls ?? []).entries()) {
    const call = { name, arguments: JSON.stringify(args) };
    send({ tool_calls: [{ index, id: `call_${randomUUID()}`, type: 'function', function: call }] });
  }
  send({}, turn.finish ?? (turn.calls ? 'tool_calls' : 'stop'));
  response.end('data: [DONE]\n\n');
}

/**
 * An OpenAI-compatible model that follows scripts. `script(prompt, ...turns)` sets the turns that
 * follow a prompt; after them, and for any other prompt, it answers "Answered: <prompt>". A turn is
 * `{text, calls: [[tool, args]], finish, usage}`, `{stall: true}`, `{dripMs, ms, repeats, isReasoning}` or
 * `{status, message, fields, headers}`, and begins after the promise `after` and `thinkMs` of silence.
 * `{cycle: turns}` never ends. In place of the turns, a function may give one for each request.
 */
export async function startModel() {
  const scripts = new Map();
  const prompts = [];
  /** The model that each request named. */
  const models = [];

  function nextTurn(all) {
    // OpenCode 2 tells the model of new tools in mid-run, in the user's name.
    const messages = all.filter((m) => !textOf(m).startsWith('<system-update>'));
    const lastReply = messages.findLastIndex((m) => m.role === 'assistant' && !m.tool_calls);
    // Extensions add user messages of their own after the real one.
    const userAt = messages.findLastIndex(
      (m, at) => m.role === 'user' && (at <= lastReply || messages[at - 1]?.role !== 'user'),
    );
    const asked = messages.slice(userAt).filter((m) => m.role === 'user');
    const text = asked.map(textOf).join('\n');
    prompts.push(text);
    const known = [...scripts.keys()].findLast((prompt) => text.includes(prompt));
    const taken = messages.slice(userAt).filter((m) => m.role === 'assistant').length;
    const turns = scripts.get(known) ?? [];
    if (typeof turns[0] === 'function') return turns[0]();
    const { cycle } = turns[0] ?? {};
    return (
      (cycle ? cycle[taken % cycle.length] : turns[taken]) ?? {
        text: `Answered: ${known ?? textOf(asked[0] ?? {})}`,
      }
    );
  }

  const server = await serve(async (request, response) => {
    if (request.method === 'GET') {
      const list = { object: 'list', data: [{ id: 'scripted' }] };
      return response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify(list));
    }
    const { messages, model } = await json(request);
    models.push(model);
    await play(nextTurn(messages), response);
  });

  return {
    baseUrl: `${server.origin}/v1`,
    port: server.port,
    prompts,
    models,
    script: (prompt, ...turns) => scripts.set(prompt, turns),
    forget() {
      scripts.clear();
      prompts.length = models.length = 0;
    },
    close: server.close,
  };
}

/** An app for one user alone, with its own model. See `borrowApp` for one that tests share. */
export async function withModel(launch, drive, options = {}) {
  const model = await startModel();
  const server = await launch(model, options).catch(async (error) => {
    await model.close();
    throw error;
  });
  const close = () => server.close().finally(model.close);
  return { ...drive(server, model, options), close };
}
