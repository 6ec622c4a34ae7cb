import { type Message, msg } from '@/lib/model/message';

const largestFileBytes = 1024 * 1024;

/** A file that can't be used, and why. */
export class FileError extends Error {
  constructor(readonly reason: Message) {
    super([reason.key, ...reason.args].join(' '));
  }
}

const readAsText = (file: Blob) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new FileError(msg('file_unreadable', reader.error?.name ?? '')));
    reader.readAsText(file);
  });

/** Reads text as editors save it: UTF-8, or what a byte order mark says, with any line ends. */
export async function readTextFile(file: Blob) {
  if (file.size > largestFileBytes) throw new FileError(msg('file_too_large'));
  const text = await readAsText(file);
  // The reader puts U+FFFD for bytes that it can't decode, and no text holds a NUL.
  if (text.includes('\ufffd') || text.includes('\0')) throw new FileError(msg('file_not_text'));
  if (text.trim() === '') throw new FileError(msg('file_empty'));
  return text.replace(/\r\n?/g, '\n');
}

export function parseJsonText(source: string): unknown {
  try {
    return JSON.parse(source.trim());
  } catch (error) {
    throw new FileError(msg('file_not_json', error instanceof Error ? error.message : ''));
  }
}

export const readJsonFile = async (file: Blob) => parseJsonText(await readTextFile(file));
