import { request as forward } from 'node:http';
import { serve } from '../loopback.ts';

/**
 * Stands between the browser and OpenCode, and lists the requests. Its faults reach the app's own
 * page too: `setFault((request, response, forward) => …)`. `loseStreams` silences the event streams
 * that are open without closing them, as a sleeping laptop or a dropped VPN does.
 */
export async function startLossyProxy(target) {
  const requests = [];
  const streams = new Set();
  let fault;

  function pass(request, response) {
    const { method, url, headers } = request;
    const upstream = forward(`${target}${url}`, { method, headers }, (received) => {
      response.writeHead(received.statusCode, received.headers);
      received.on('error', () => response.destroy()).pipe(response);
      if (url === '/global/event') streams.add(received);
    });
    upstream.on('error', () => response.destroy());
    response.on('close', () => upstream.destroy());
    request.pipe(upstream);
  }

  const server = await serve((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    if (fault) fault(request, response, () => pass(request, response));
    else pass(request, response);
  });

  return {
    ...server,
    requests,
    aborts: () => requests.filter((request) => request.includes('/abort')),
    setFault(newFault) {
      fault = newFault;
    },
    /** Leaves one abort undelivered, and without a response. */
    loseNextAbort() {
      fault = ({ url }, _response, forward) => {
        if (url.includes('/abort')) fault = undefined;
        else forward();
      };
    },
    loseStreams() {
      for (const stream of streams) stream.unpipe();
      streams.clear();
    },
    reset() {
      fault = undefined;
      requests.length = 0;
    },
  };
}
