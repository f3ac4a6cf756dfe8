import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

class Reply {
  constructor(status, body, headers) {
    Object.assign(this, { status, body, headers });
  }
}

/** An answer other than plain JSON with status 200. Text and bytes are sent as they are. */
export const reply = (status, body = '', headers = {}) => new Reply(status, body, headers);

/**
 * A local server for one test. `answer` gets `{ method, path, query, headers, body, response }`, and gives a value to
 * send as JSON or a `reply`. If it gives nothing, the response is its own business.
 */
export async function serve(answer, tls) {
  const requests = [];
  const listener = async (incoming, response) => {
    const { pathname: path, searchParams } = new URL(incoming.url, 'http://127.0.0.1');
    const { method, headers, url } = incoming;
    const request = { method, url, path, query: Object.fromEntries(searchParams), headers, at: performance.now() };
    request.body = await text(incoming);
    requests.push(request);
    const given = await answer({ ...request, response });
    if (given === undefined) return;
    const { status, body, headers: extra } = given instanceof Reply ? given : reply(200, given);
    response.writeHead(status, { 'content-type': 'application/json', ...extra });
    response.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`, requests, server };
}
