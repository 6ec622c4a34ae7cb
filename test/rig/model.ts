import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { serve } from './loopback.ts';

const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');

function openStream(response) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (delta, finish_reason = null) => {
    const chunk = { id: 'scripted', model: 'm', choices: [{ index: 0, delta, finish_reason }] };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  send({ role: 'assistant', content: '' });
  return send;
}

async function play(turn, response) {
  if (turn.thinkMs) await delay(turn.thinkMs, undefined, { ref: false });
  if (turn.status) {
    response.writeHead(turn.status, { 'content-type': 'application/json', ...turn.headers });
    response.end(JSON.stringify({ error: { message: turn.message } }));
    return;
  }
  const send = openStream(response);
  if (turn.text) send({ content: turn.text });
  if (turn.stall) return;
  if (turn.dripMs) {
    const timer = setInterval(() => send({ content: 'word ' }), turn.dripMs);
    response.on('close', () => clearInterval(timer));
    return;
  }
  for (const [index, [name, args]] of (turn.calls ?? []).entries()) {
    const call = { name, arguments: JSON.stringify(args) };
    send({ tool_calls: [{ index, id: `call_${randomUUID()}`, type: 'function', function: call }] });
  }
  send({}, turn.calls ? 'tool_calls' : 'stop');
  response.end('data: [DONE]\n\n');
}

/**
 * An OpenAI-compatible model that follows scripts. `script(prompt, ...turns)` sets the turns that
 * follow a prompt; after them, and for any other prompt, it answers "Answered: <prompt>". A turn is
 * `{text, calls: [[tool, args]]}`, `{stall: true}`, `{dripMs}` or `{status, message, headers}`,
 * and begins after `thinkMs` of silence.
 */
export async function startModel() {
  const scripts = new Map();
  const prompts = [];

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
    return scripts.get(known)?.[taken] ?? { text: `Answered: ${known ?? textOf(asked[0] ?? {})}` };
  }

  const server = await serve(async (request, response) => {
    await play(nextTurn((await json(request)).messages), response);
  });

  return {
    baseUrl: `${server.origin}/v1`,
    port: server.port,
    prompts,
    script: (prompt, ...turns) => scripts.set(prompt, turns),
    forget() {
      scripts.clear();
      prompts.length = 0;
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
