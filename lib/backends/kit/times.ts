import type { HttpClient } from '@/lib/watch/http/http-client';

const pick =
  (choose: typeof Math.max) =>
  (...times: (number | undefined)[]) => {
    const known = times.filter((time) => time !== undefined);
    return known.length > 0 ? choose(...known) : undefined;
  };

export type LocalTime = (serverTime: number | undefined) => number | undefined;

/** Puts a server's time, if there is one, on the browser's clock. */
export const localTimeOf =
  (http: Pick<HttpClient, 'localTime'>): LocalTime =>
  (time) =>
    time === undefined ? undefined : http.localTime(time);

/** Of the times that are known. */
export const latest = pick(Math.max);
export const earliest = pick(Math.min);
