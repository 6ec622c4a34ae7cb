import { addressIn } from './sanitize';
import type { Call } from './snapshot';
import { second } from './time';

// Tells a command that will never end by itself, from its command, its output and its processes.

export interface Holdup {
  kind: 'input' | 'serving';
  /** The prompt or the program, or the server's address. */
  detail?: string;
  /** How long the signs must have lasted. */
  afterMs: number;
  /** It is a server beyond doubt, so what it logs is no progress. */
  isCertain?: boolean;
  /** The signs count only while the call prints nothing. */
  needsQuiet?: boolean;
}

const clearMs = 10 * second;
const likelyMs = 30 * second;

/** With all its lines, up to the next argument. */
const wholeCommand = /(?:^|\n)(?:command|cmd|input): (.*?)(?=\n\w+: |$)/s;

const prompts = [
  /[[(](y|yes|y\/n\S*|yes\/no\S*|是\/否)[\])] ?[?:：]?$/i,
  /\b(password|passphrase|username)\b.{0,80}:$|(密码|请输入).{0,30}[:：]$/i,
  /^(please )?(enter|type|select|choose) .{1,80}:$|\bpress (any key|enter|return)\b/i,
  /^(do you|would you|are you sure|continue|proceed|overwrite)\b.*\?$/i,
  /^(\? \S.*|>>>|\(Pdb\)|\(gdb\)|\(END\)|--More--.*)$/,
];
const editorOutput = /Waiting for your editor|Vim: Warning: \w+ is not (to|from) a terminal/;
const editor = /^(vi|vim(\.\w+)?|nvim|nano|pico|editor|less|more|pager)$/;
/** It prints the question, but has the answer already. */
const answered = /\b(yes|(echo|printf) \S+) *\||<<|\s(-y|--yes)\b/;

const serverCommand =
  /^(npm run|pnpm( run)?|yarn( run)?|bun run|deno task) (dev|serve|preview)( |$)|^(npx |bunx |uv run |poetry run )?(vite( dev| preview| --|$)|(next|nuxt|astro|wrangler) dev|(ng|jekyll|mkdocs|webpack|artisan) serve|hugo server|http-server|uvicorn|gunicorn|flask run|streamlit run|rails s(erver)?\b)|^python3? (-u )?(-m (http\.server|uvicorn)|manage\.py runserver)|^php -S /;
/** It may start a server, but then goes on to its results. */
const finiteCommand =
  /test|spec\b|e2e|bench|build|check|smoke|\bci\b|cypress|playwright|timeout|--(help|version)/i;
const requestLog =
  /\b(GET|POST|PUT|PATCH|DELETE|HEAD) \/|\bhmr\b|press .{1,12} to (stop|quit|show)/i;

/** What a command runs, in turn, less its changes of directory, its variables and its pipes. */
const partsOf = (command: string) =>
  command
    .split(/&&|;|\n/)
    .map((part) => part.trim().replace(/^(\w+=\S* +)+|( *2>&1)? *\|.*/g, ''))
    .filter((part) => part && !part.startsWith('cd '));

function asksForInput(call: Call, command: string, lastLine: string): Holdup | undefined {
  const program = [call.vitals?.name, partsOf(command).at(-1)?.split(' ')[0]].find((name) =>
    editor.test(name ?? ''),
  );
  const isPrompt = !answered.test(command) && prompts.some((it) => it.test(lastLine));
  const detail = program ?? (isPrompt ? lastLine : editorOutput.exec(call.output ?? '')?.[0]);
  return detail ? { kind: 'input', detail, afterMs: clearMs, needsQuiet: true } : undefined;
}

/** `address` is the one that the call has printed, perhaps long ago. */
export function holdupOf(call: Call, address: string | undefined): Holdup | undefined {
  const command = wholeCommand.exec(call.args)?.[1] ?? '';
  const lastLine = call.output?.split('\n').at(-1)?.trim() ?? '';
  const parts = partsOf(command);
  const last = parts.at(-1) ?? '';
  const serving = { kind: 'serving', detail: address } as const;
  if (serverCommand.test(last) && !finiteCommand.test(last) && !/[^>]&( |$)/.test(last)) {
    if (address) return { ...serving, afterMs: clearMs, isCertain: true };
    const input = asksForInput(call, command, lastLine);
    return input ?? { ...serving, afterMs: likelyMs, needsQuiet: true };
  }
  const onlyServes = address && (addressIn(lastLine) || requestLog.test(lastLine));
  return onlyServes && !parts.some((part) => finiteCommand.test(part))
    ? { ...serving, afterMs: likelyMs }
    : asksForInput(call, command, lastLine);
}
