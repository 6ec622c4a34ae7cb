import { type Message, msg } from '@/lib/model/message';

const largestFileBytes = 1024 * 1024;

/** A file that can't be used, and why. */
export class FileError extends Error {
  constructor(readonly reason: Message) {
    super([reason.key, ...reason.args].join(' '));
  }
}

/** JSON begins with an ASCII character, so UTF-16 shows even with no byte order mark. */
function encodingOf([first, second]: Uint8Array) {
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  return 'utf-8';
}

function decode(bytes: Uint8Array) {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw new FileError(msg('file_not_text'));
  }
}

/** Reads JSON text as editors save it: UTF-8 or UTF-16, any byte order mark, any line ends. */
export async function readTextFile(file: Blob) {
  if (file.size > largestFileBytes) throw new FileError(msg('file_too_large'));
  return decode(new Uint8Array(await file.arrayBuffer())).replace(/\r\n?/g, '\n');
}

export function parseJsonText(source: string): unknown {
  try {
    return JSON.parse(source.trim());
  } catch (error) {
    throw new FileError(msg('file_not_json', error instanceof Error ? error.message : ''));
  }
}

export const readJsonFile = async (file: Blob) => parseJsonText(await readTextFile(file));
