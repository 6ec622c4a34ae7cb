import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const onPath = (name) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

export const browsers = {
  chromium: {
    setting: 'CHROMIUM_PATH',
    debianPackage: 'chromium',
    names: ['chromium', 'chromium-browser', 'google-chrome'],
    onMac: ['Chromium', 'Google Chrome'].map(
      (app) => `/Applications/${app}.app/Contents/MacOS/${app}`,
    ),
  },
  firefox: {
    setting: 'FIREFOX_PATH',
    debianPackage: 'firefox-esr',
    names: ['firefox-esr', 'firefox'],
    onMac: ['/Applications/Firefox.app/Contents/MacOS/firefox'],
  },
};

export function findBrowser(name) {
  const { setting, names, onMac } = browsers[name];
  return process.env[setting] || names.map(onPath).find(Boolean) || onMac.find(existsSync);
}

export const isRoot = process.getuid?.() === 0;
