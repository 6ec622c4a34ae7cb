import { type Text, text } from './text';

const largestFileBytes = 1024 * 1024;

/** A file that can't be used, and why. */
export class FileError extends Error {
  constructor(readonly reason: Text) {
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
    throw new FileError(text('file_not_text'));
  }
}

/** Reads JSON as editors save it: with or without a byte order mark, in UTF-8 or UTF-16. */
export async function readJsonFile(file: Blob): Promise<unknown> {
  if (file.size > largestFileBytes) throw new FileError(text('file_too_large'));
  const source = decode(new Uint8Array(await file.arrayBuffer())).trim();
  try {
    return JSON.parse(source);
  } catch (error) {
    throw new FileError(text('file_not_json', error instanceof Error ? error.message : ''));
  }
}
