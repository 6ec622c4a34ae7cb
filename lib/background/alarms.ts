import browser from 'webextension-polyfill';
import { withLock } from '@/lib/platform/lock';

/** Starts or ends a repeating alarm. One that runs is left alone, or a new worker would put it off. */
export const keepAlarm = (name: string, periodInMinutes: number | false) =>
  withLock(`alarm ${name}`, async () => {
    if (!periodInMinutes) await browser.alarms.clear(name);
    else if (!(await browser.alarms.get(name)))
      await browser.alarms.create(name, { periodInMinutes });
  });
