import { digest } from '../digest';
import { describeArgs, line } from '../sanitize';
import type { Totals } from '../totals';
import type { Result, TurnCall } from '../turns/turn';
import type { Found } from './cycles';
import type { FinishedCall } from './finished-call';
import { withoutTimes, wordsIn } from './words';

const leastFailures = 6;
/** Fewer are a cycle. */
const leastRequests = 3;
/** They must be among this many last calls. */
const remembered = 18;
/** After this many calls that bring something, the agent is looking into it. */
const mostLooks = 2;

const editTool = /edit|write|patch|replace|insert/i;
/** A command that changes a file before its test fails has made an edit. */
const writingCommand =
  /\b(sed|perl) -\w*i|\b(tee|patch|git apply) |<<|[^\d&>=-]>>? ?(?!\/dev\/)[\w./]/;
/** Many apps don't mark a failed call, and a pipe hides an exit code. */
const errorLine =
  /(^|: |>)\s*(\w*error|fatal|failure)\b[^\n:]{0,30}:|no such \w+|command not found|permission denied/im;
const longestUnmarked = 400;
const exitLine = /^\W*(command |process )?(exit(ed)?|return) ?(with )?(code|status)\W*\d+\W*$/i;

interface Failure {
  tool: string;
  request: string;
  replyId: string;
  message: string;
  file?: string;
  words: Set<string>;
  /** Those of its words that only repeat the request. */
  echoes: Set<string>;
  spent: Totals;
}

const isWithin = (a: Failure, b: Failure) =>
  [...a.words].every((word) => b.words.has(word) || a.echoes.has(word));

const areAlike = (a: Failure, b: Failure) => a.tool === b.tool && isWithin(a, b) && isWithin(b, a);

/** The name of the file that a call edits. It is `''` where that isn't known. */
function editedFile({ tool, input }: TurnCall) {
  const { path, filePath, file_path, command }: Record<string, unknown> = Object(input);
  if (!editTool.test(tool) || /todo|stdin/i.test(tool) || command === 'view') return undefined;
  return line(String(path ?? filePath ?? file_path ?? '').replace(/.*[\\/]/, ''), 80);
}

/** Empty if the call has not failed, or has said no more than its exit code, as `grep` does. */
function errorLines({ text = '', isError }: Result) {
  if (!isError && (text.length > longestUnmarked || !errorLine.test(text))) return [];
  const ends = text.length > 2000 ? `${text.slice(0, 1000)}\n${text.slice(-1000)}` : text;
  return ends
    .split('\n')
    .filter((it) => /\p{L}/u.test(it) && !exitLine.test(it) && it !== '(no output)');
}

/** Finds different calls that fail with one error, with no work between them. */
export class Failures {
  /** The last calls. Those that did not fail are gaps. */
  private recent: (Failure | undefined)[] = [];
  private found?: { first: Failure; last: Failure; count: number; size: number };
  private looks = 0;

  add(replyId: string, call: TurnCall, result: Result, finished: FinishedCall, isNew: boolean) {
    const { tool, input } = call;
    const lines = errorLines(result);
    const file = editedFile(call);
    const args = describeArgs(input);
    const isWork =
      lines.length === 0
        ? !result.isError && (file !== undefined || this.recent.some((it) => it?.tool === tool))
        : file === undefined && writingCommand.test(args);
    // One that waits between its tries expects the error to pass.
    if ((isWork && isNew) || finished.sleeps) [this.recent, this.found] = [[], undefined];
    else if (lines.length === 0) this.take(undefined, isNew);
    else {
      const message = lines.find((it) => errorLine.test(it)) ?? lines[0] ?? '';
      // An edit's error goes on to quote the file.
      const words = new Set(wordsIn(withoutTimes(file === undefined ? lines.join(' ') : message)));
      const echoes = new Set(wordsIn(args).filter((word) => words.has(word)));
      const { request, spent } = finished;
      this.take({
        tool,
        request,
        replyId,
        message: line(message, 200),
        file,
        words,
        echoes,
        spent,
      });
    }
  }

  get loop(): Found | undefined {
    if (!this.found || this.looks > mostLooks) return undefined;
    const { first, last, count, size } = this.found;
    const { tool, file, message } = last;
    return {
      kind: 'failing',
      id: digest(tool + first.message),
      sample: message,
      rounds: count,
      size,
      failed: { tool, file: file && file !== first.file ? '' : file },
      spent: first.spent,
    };
  }

  private take(failure: Failure | undefined, isNew = true) {
    this.recent = [...this.recent, failure].slice(-remembered);
    const { found, recent } = this;
    const model = found?.last ?? failure;
    const alike = recent.flatMap((it) => (it && model && areAlike(it, model) ? it : []));
    if (found && failure && alike.includes(failure)) {
      const size = found.size + recent.length - 1 - recent.lastIndexOf(found.last);
      this.found = { ...found, last: failure, count: found.count + 1, size };
      this.looks = 0;
    } else if (found) {
      this.looks += Number(isNew);
      if (alike.length < leastRequests) this.found = undefined;
    } else if (failure) {
      const [first = failure] = alike;
      const kinds = (key: 'replyId' | 'request') => new Set(alike.map((it) => it[key])).size;
      // The calls of one reply were all made before any had failed.
      if (kinds('replyId') < leastFailures || kinds('request') < leastRequests) return;
      const size = recent.length - recent.indexOf(first);
      [this.found, this.looks] = [{ first, last: failure, count: alike.length, size }, 0];
    }
  }
}
