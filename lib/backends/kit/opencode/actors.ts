import { msg } from '@/lib/model/message';
import { type Actor, type Call, idleActor, type Question } from '@/lib/model/snapshot';
import type { TurnReader } from '@/lib/model/turns/reader';
import type { RunTotals } from '../run-totals';
import type { StreamCoverage } from '../stream-coverage';
import { callOf, type ToolCall } from './calls';
import { autoAcceptMs } from './schema';

/** What both versions keep of a session. */
interface Tracked {
  id: string;
  title: string;
  path: string;
  directory: unknown;
  /** When it began to wait for a permission. */
  askedAt: number;
  runningCalls: ToolCall[];
  transcript: { reader: TurnReader; totals: RunTotals };
}

/** What a version knows of a run besides its turns. */
export interface Run extends Partial<Actor> {
  /** The tool of a call whose arguments are being written. */
  unwritten?: string;
  retry?: { message?: string; at: number };
  asks?: Pick<Question, 'text' | 'form'>;
}

interface Version<Session> {
  /** `storedAt` is the last time in the transcript. */
  runOf(session: Session, coverage: StreamCoverage, storedAt?: number): Run;
  /** The subagent that a call waits on, if it runs and can be read. */
  childOf(session: Session, call: ToolCall): Session | undefined;
  mcpServerOf(session: Session, call: ToolCall): string | undefined;
  /** Whether the call can be ended by some other lever. */
  canEnd?(session: Session, call: ToolCall): boolean;
}

/** Makes actors of either version's sessions. */
export class Actors<Session extends Tracked> {
  constructor(
    private readonly sessions: Map<string, Session>,
    readonly coverage: StreamCoverage,
    private readonly version: Version<Session>,
  ) {}

  running(session: Session, above: Session[] = [], isChild = above.length > 0): Actor {
    const calls = session.runningCalls.map((call) => this.callOf(session, call, above));
    const facts = session.transcript.reader.running(calls);
    const { unwritten, retry, asks, ...run } = this.version.runOf(
      session,
      this.coverage,
      facts.progress.at,
    );
    const isAsking = asks !== undefined && Date.now() - session.askedAt >= autoAcceptMs;
    return {
      ...facts,
      ...run,
      id: session.id,
      name: isChild ? session.title : undefined,
      phase: 'running',
      work: unwritten === undefined ? undefined : msg('opencode_writing_call', unwritten),
      wait: retry && {
        reason: msg('opencode_retry', retry.message ?? ''),
        until: retry.at,
        retryAfter: retry.message ?? '',
      },
      // A parent's page shows a subagent's request only if it was open when the subagent began.
      question: isAsking ? { ...asks, path: isChild ? session.path : undefined } : undefined,
      totals: this.totalsOf(session),
    };
  }

  atRest(session: Session): Actor {
    const facts = session.transcript.reader.atRest();
    return { ...idleActor(session.id), ...facts, totals: this.totalsOf(session) };
  }

  private callOf(session: Session, own: ToolCall, above: Session[]): Call {
    const call = callOf(own);
    const server = this.version.mcpServerOf(session, own);
    if (server) return { ...call, skip: { confirm: this.reconnectWarning(session, own, server) } };

    const line = [...above, session];
    const child = this.version.childOf(session, own);
    if (child && !line.includes(child)) {
      session.transcript.totals.addSubagent(child.id);
      return { ...call, skip: {}, child: this.running(child, line) };
    }
    return above.length > 0 || this.version.canEnd?.(session, own) ? { ...call, skip: {} } : call;
  }

  /** Says which other calls a reconnection would fail: those to that server from the same directory. */
  private reconnectWarning(owner: Session, own: ToolCall, server: string) {
    const others = [...this.sessions.values()]
      .filter(({ directory }) => directory === owner.directory)
      .flatMap((session) =>
        session.runningCalls
          .filter(
            (call) => call.id !== own.id && this.version.mcpServerOf(session, call) === server,
          )
          .map(({ tool }) => `${tool} (${session.title})`),
      );
    return others.length === 0
      ? msg('opencode_mcp_confirm_alone', server)
      : msg('opencode_mcp_confirm_others', server, others.length, others.join(', '));
  }

  private totalsOf({ transcript }: Session) {
    const find = (id: string) => this.sessions.get(id)?.transcript.totals;
    return transcript.totals.sum(find, this.coverage.isBlind);
  }
}
