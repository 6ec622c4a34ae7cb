import { join } from 'node:path';
import { pythonApp, releaseOf, requirement, run } from '../python.ts';

const version = releaseOf('0.12.4');

/** Machine learning, other databases and file readers: gigabytes that no scene uses. */
const leftOut =
  /^(accelerate|transformers|sentence|einops|faster-whisper|soundfile|onnxruntime|opencv|rapidocr|chromadb|opensearch|pyarrow|pandas|psycopg|pymysql|anthropic|youtube|docx2txt|python-pptx|python-docx|msoffcrypto|openpyxl|pyxlsb|xlrd|pypandoc|unstructured)|extra ==/i;

export async function install() {
  const folder = await pythonApp(`open-webui-${version}`, async (pip, folder) => {
    await pip('--no-deps', requirement('open-webui', version));
    const list =
      "from importlib.metadata import requires; print(*requires('open-webui'), sep='\\n')";
    const required = (await run(join(folder, 'bin/python'), ['-c', list])).trim().split('\n');
    await pip('typer', ...required.filter((line) => !leftOut.test(line)));
  });
  return join(folder, 'bin/open-webui');
}
