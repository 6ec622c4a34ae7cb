import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { defineWxtModule } from 'wxt/modules';

const languages = ['en', 'zh_CN'];

/** Gathers every `locales/<language>.json`, so that each part of the code keeps its own words. */
export function gatherMessages(root: string, language: string) {
  const messages = new Map<string, string>();
  for (const top of ['lib', 'components']) {
    for (const path of readdirSync(join(root, top), { recursive: true, encoding: 'utf8' })) {
      if (!path.endsWith(`locales${sep}${language}.json`)) continue;
      const file: Record<string, string> = JSON.parse(readFileSync(join(root, top, path), 'utf8'));
      for (const [key, message] of Object.entries(file)) {
        if (messages.has(key)) throw new Error(`${top}/${path} repeats the message "${key}"`);
        messages.set(key, message);
      }
    }
  }
  return messages;
}

export default defineWxtModule((wxt) => {
  wxt.hook('build:publicAssets', (_, files) => {
    for (const language of languages) {
      const entries = [...gatherMessages(wxt.config.root, language)];
      files.push({
        relativeDest: `_locales/${language}/messages.json`,
        contents: JSON.stringify(
          Object.fromEntries(entries.map(([key, message]) => [key, { message }])),
        ),
      });
    }
  });

  wxt.hook('prepare:types', (_, entries) => {
    const keys = [...gatherMessages(wxt.config.root, 'en').keys()];
    entries.push({
      path: 'types/message-keys.d.ts',
      text: `type MessageKey =\n${keys.map((key) => `  | '${key}'`).join('\n')};\n`,
      tsReference: true,
    });
  });
});
