import { request as forward } from 'node:http';
import { serve } from '../loopback.ts';

/**
 * Stands between the browser and OpenCode, and lists the requests. `loseStreams` silences the event
 * streams that are open without closing them, as a sleeping laptop or a dropped VPN does.
 * `loseNextAbort` leaves one abort unanswered and undelivered.
 */
export async function startLossyProxy(target) {
  const requests = [];
  const streams = new Set();
  let losesAbort = false;
  const server = await serve((request, response) => {
    const { method, url, headers } = request;
    requests.push(`${method} ${url}`);
    if (losesAbort && url.includes('/abort')) {
      losesAbort = false;
      return;
    }
    const upstream = forward(`${target}${url}`, { method, headers }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers);
      answer.on('error', () => response.destroy()).pipe(response);
      if (url === '/global/event') streams.add(answer);
    });
    upstream.on('error', () => response.destroy());
    response.on('close', () => upstream.destroy());
    request.pipe(upstream);
  });

  return {
    ...server,
    requests,
    loseNextAbort() {
      losesAbort = true;
    },
    loseStreams() {
      for (const stream of streams) stream.unpipe();
      streams.clear();
    },
  };
}
