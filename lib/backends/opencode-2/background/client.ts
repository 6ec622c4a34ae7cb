import * as v from 'valibot';
import { tailLength } from '@/lib/backends/kit/opencode/schema';
import { readTail } from '@/lib/backends/kit/polling';
import type { Model } from '@/lib/model/action';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { detail } from '@/lib/watch/http/response';
import {
  Active,
  Form,
  InboxItem,
  ListedModel,
  McpServer,
  Message,
  Permission,
  SessionInfo,
  Shell,
  TakenPrompt,
  type UserRequest,
} from './schema';

const encode = encodeURIComponent;
const sessionPath = (id: string) => `/session/${encode(id)}`;
/** Asked in another directory, OpenCode finds nothing and reports success. */
const within = (directory: string, path: string) =>
  `${path}?location%5Bdirectory%5D=${encode(directory)}`;

export class Client {
  constructor(readonly http: HttpClient) {}

  async version() {
    return (await this.http.request('/api/info', v.object({ version: v.string() }))).version;
  }

  /** Of all directories, subagents included. */
  active() {
    return this.get('/session/active', Active);
  }

  session(id: string) {
    return this.get(sessionPath(id), SessionInfo);
  }

  /** Oldest first. */
  async tail(id: string) {
    const read = (limit: number) =>
      this.get(`${sessionPath(id)}/message?limit=${limit}`, v.array(Message));
    return (await readTail(tailLength, read)).reverse();
  }

  async requests(id: string): Promise<UserRequest[]> {
    const [permissions, forms] = await Promise.all([
      this.get(`${sessionPath(id)}/permission`, v.array(Permission)),
      this.get(`${sessionPath(id)}/form`, v.array(Form)),
    ]);
    return [...permissions, ...forms];
  }

  inbox(id: string, signal: AbortSignal) {
    return this.get(`${sessionPath(id)}/inbox`, v.array(InboxItem), signal);
  }

  /** Those that run. */
  shells(directory: string, signal?: AbortSignal) {
    return this.get(within(directory, '/shell'), v.array(Shell), signal);
  }

  /** The size of all that it has printed, and up to `limit` bytes of that from `cursor` on. */
  output(directory: string, shellId: string, cursor: number, limit: number) {
    const path = within(directory, `/shell/${encode(shellId)}/output`);
    const schema = v.object({ size: v.number(), output: detail(v.string()) });
    return this.get(`${path}&cursor=${cursor}&limit=${limit}`, schema);
  }

  /** Their statuses, by name. */
  async mcpServers(directory: string, signal?: AbortSignal) {
    const servers = await this.get(within(directory, '/mcp'), v.array(McpServer), signal);
    return Object.fromEntries(servers.map(({ name, status }) => [name, status?.status]));
  }

  /** Without the `resume` that the page adds, which would start a waiting prompt. True if it ran. */
  async interrupt(id: string, signal: AbortSignal) {
    const path = `/api${sessionPath(id)}/interrupt`;
    const schema = detail(v.object({ interrupted: v.boolean() }));
    return (await this.http.request(path, schema, { method: 'POST', signal }))?.interrupted;
  }

  /**
   * A session keeps its own agent and model. Of prompts with one id, OpenCode takes the first, and
   * answers each sender with that one. False if it is another's.
   */
  async prompt(id: string, prompt: { id: string; text: string }, signal: AbortSignal) {
    const sender = crypto.randomUUID();
    const options = { json: { ...prompt, metadata: { sender } }, signal };
    const taken = await this.http.request(`/api${sessionPath(id)}/prompt`, TakenPrompt, options);
    return (taken?.data.payload.metadata.sender ?? sender) === sender;
  }

  async models(directory: string): Promise<Model[]> {
    const all = await this.get(within(directory, '/model'), v.array(ListedModel));
    return all
      .filter(({ enabled }) => enabled !== false)
      .map(({ id, providerID: provider, name = id }) => ({ id, provider, name }));
  }

  setModel(id: string, { id: modelId, provider: providerID }: Model, signal: AbortSignal) {
    return this.command('POST', `${sessionPath(id)}/model`, signal, {
      model: { id: modelId, providerID },
    });
  }

  decide(id: string, permissionId: string, decision: 'once' | 'reject', signal: AbortSignal) {
    const path = `${sessionPath(id)}/permission/${encode(permissionId)}/reply`;
    return this.command('POST', path, signal, { decision });
  }

  fillIn(id: string, formId: string, answer: Record<string, string>, signal: AbortSignal) {
    const path = `${sessionPath(id)}/form/${encode(formId)}/reply`;
    return this.command('POST', path, signal, { answer });
  }

  removePrompt(id: string, promptId: string, signal: AbortSignal) {
    return this.command('DELETE', `${sessionPath(id)}/inbox/${encode(promptId)}`, signal);
  }

  endShell(directory: string, shellId: string, signal: AbortSignal) {
    return this.command('DELETE', within(directory, `/shell/${encode(shellId)}`), signal);
  }

  connectMcp(directory: string, name: string, signal: AbortSignal) {
    const path = within(directory, `/experimental/mcp/${encode(name)}/connect`);
    return this.command('POST', path, signal);
  }

  private async get<Data>(
    path: string,
    data: v.GenericSchema<unknown, Data>,
    signal?: AbortSignal,
  ) {
    return (await this.http.request(`/api${path}`, v.object({ data }), { signal })).data;
  }

  private async command(method: string, path: string, signal: AbortSignal, json?: object) {
    await this.http.request(`/api${path}`, v.unknown(), { method, json, signal });
  }
}
