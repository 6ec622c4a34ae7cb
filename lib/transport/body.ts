import { ServerError } from './trouble';

export const answerCapBytes = 16 * 1024 * 1024;

/** The body as it arrives. Leaving the loop early closes the connection. */
export async function* textChunks(response: Response) {
  const reader = response.body?.getReader();
  if (!reader) return;
  const decoder = new TextDecoder();
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      yield decoder.decode(part.value, { stream: true });
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

export async function readCapped(response: Response) {
  const declared = Number(response.headers.get('content-length'));
  let text = '';
  for await (const chunk of textChunks(response)) {
    text += chunk;
    if (Math.max(declared, text.length) > answerCapBytes) {
      throw new ServerError({ cause: 'too-large' });
    }
  }
  return text;
}
