import * as v from 'valibot';
import { tailLength } from '@/lib/backends/kit/opencode/schema';
import { readTail } from '@/lib/backends/kit/polling';
import type { Choice, Model } from '@/lib/model/action';
import { ignoreNotFound } from '@/lib/model/failure';
import type { Form } from '@/lib/model/snapshot';
import type { HttpClient } from '@/lib/watch/http/http-client';
import {
  type McpTools,
  Message,
  Permission,
  PromptSettings,
  Providers,
  Question,
  SessionInfo,
  Statuses,
  type ToolPart,
  type UserRequest,
  WholeMessage,
} from './schema';

const encode = encodeURIComponent;
const sessionPath = (id: string) => `/session/${encode(id)}`;
/** Without its exact directory, a busy session reads as idle, and in early 1.15 survives an abort. */
const within = (directory: string | undefined, path: string) =>
  directory === undefined ? path : `${path}?directory=${encode(directory)}`;

/** OpenCode's classic routes. Those under `/api` are blind to sessions that its page started. */
export class Client {
  constructor(readonly http: HttpClient) {}

  /** It also shows whether the server is up. */
  async version() {
    const Health = v.object({ version: v.optional(v.string()) });
    return (await this.http.request('/global/health', Health).catch(ignoreNotFound))?.version;
  }

  /** Those that were worked in, newest first. */
  async recentDirectories(withinMs: number) {
    const path = `/experimental/session?roots=true&limit=50&start=${this.serverNow() - withinMs}`;
    const sessions = await this.http.request(path, v.array(v.object({ directory: v.string() })));
    return [...new Set(sessions.map(({ directory }) => directory))];
  }

  session(id: string) {
    return this.http.request(sessionPath(id), SessionInfo);
  }

  tail(id: string) {
    return readTail(tailLength, (limit) =>
      this.http.request(`${sessionPath(id)}/message?limit=${limit}`, v.array(Message)),
    );
  }

  statuses(directory: string) {
    return this.http.request(within(directory, '/session/status'), Statuses);
  }

  async requests(directory: string): Promise<UserRequest[]> {
    const [permissions, questions] = await Promise.all([
      this.http.request(within(directory, '/permission'), v.array(Permission)),
      this.http.request(within(directory, '/question'), v.array(Question)),
    ]);
    return [...permissions, ...questions];
  }

  mcpServers(directory: string, signal?: AbortSignal) {
    const schema = v.record(v.string(), v.object({ status: v.string() }));
    return this.http.request(within(directory, '/mcp'), schema, { signal });
  }

  async mcpTools(directory: string): Promise<McpTools> {
    const servers = Object.keys(await this.mcpServers(directory));
    if (servers.length === 0) return { servers, others: [] };
    const path = within(directory, '/experimental/tool/ids');
    return { servers, others: await this.http.request(path, v.array(v.string())) };
  }

  abort(directory: string | undefined, id: string, signal: AbortSignal) {
    return this.command(within(directory, `${sessionPath(id)}/abort`), signal);
  }

  /**
   * Sends a prompt with the settings of an earlier one. Left to itself, OpenCode would use its
   * default agent, which may do more. Sent twice, the same ids replace the message and its text.
   */
  async promptLike(
    { id, directory }: SessionInfo,
    earlierId: string,
    { messageID, text, model: chosen }: { messageID: string; text: string; model?: Model },
    signal: AbortSignal,
  ) {
    const path = `${sessionPath(id)}/message/${encode(earlierId)}`;
    const { info } = await this.http.request(path, v.object({ info: PromptSettings }), { signal });
    const { variant = info.variant, ...model } = info.model;
    const parts = [{ id: messageID.replace('msg', 'prt'), type: 'text', text }];
    // A variant belongs to its model.
    const use = chosen
      ? { model: { providerID: chosen.provider, modelID: chosen.id }, variant: undefined }
      : { model, variant };
    const json = { ...info, ...use, messageID, parts };
    await this.command(within(directory, `${sessionPath(id)}/prompt_async`), signal, json);
  }

  async models(directory: string): Promise<Model[]> {
    const { providers } = await this.http.request(
      within(directory, '/config/providers'),
      Providers,
    );
    return providers.flatMap(({ id: provider, models }) =>
      Object.entries(models).map(([id, { name = id }]) => ({ id, provider, name })),
    );
  }

  async answer(directory: string, { id, options }: Form, choice: Choice, signal: AbortSignal) {
    const [kind, json] =
      typeof choice === 'number'
        ? ['question', { answers: [[options?.[choice]]] }]
        : ['permission', { reply: choice === 'allow' ? 'once' : 'reject' }];
    await this.command(within(directory, `/${kind}/${encode(id)}/reply`), signal, json);
  }

  connectMcp(directory: string, name: string, signal: AbortSignal) {
    return this.command(within(directory, `/mcp/${encode(name)}/connect`), signal);
  }

  async reject(directory: string, request: UserRequest, signal: AbortSignal) {
    const id = encode(request.id);
    const rejection =
      'permission' in request
        ? this.command(within(directory, `/permission/${id}/reply`), signal, { reply: 'reject' })
        : this.command(within(directory, `/question/${id}/reject`), signal);
    // Rejecting one permission has rejected the session's others.
    await rejection.catch(ignoreNotFound);
  }

  /** Records a call as failed. The route replaces the whole part, so every field is sent back. */
  async failPart(
    directory: string | undefined,
    { id, sessionID, messageID }: ToolPart,
    error: string,
    signal: AbortSignal,
  ) {
    const path = `${sessionPath(sessionID)}/message/${encode(messageID)}`;
    const { parts } = await this.http.request(path, WholeMessage, { signal });
    const part = parts.find((candidate) => candidate.id === id);
    if (part?.state?.status !== 'running' && part?.state?.status !== 'pending') return;

    const { input, metadata, time } = part.state;
    const end = this.serverNow();
    const state = { status: 'error', input, metadata, error, time: { start: end, ...time, end } };
    const options = { method: 'PATCH', json: { ...part, state }, signal };
    await this.http.request(within(directory, `${path}/part/${encode(id)}`), v.unknown(), options);
  }

  private serverNow() {
    const now = Date.now();
    return Math.round(2 * now - this.http.localTime(now));
  }

  private command(path: string, signal: AbortSignal, json?: unknown) {
    return this.http.request(path, v.unknown(), { method: 'POST', json, signal });
  }
}
