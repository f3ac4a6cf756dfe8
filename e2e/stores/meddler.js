import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { HOST } from '../support/server.js';

/**
 * Stands before a server, and notes each request. `meddle` gets the request and the answer to give, and `pass`, which
 * sends it on and gives the server's answer. Unless it returns true, the request then goes its usual way.
 */
export async function meddler(server, meddle = () => false) {
  const requests = [];
  const front = createServer(async (incoming, outgoing) => {
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    requests.push(`${incoming.method} ${incoming.url}`);
    const pass = async ({ url: path, method, headers } = incoming) => {
      const sent = request({ host: HOST, port: server.port, path, method, headers, agent: false });
      const [answer] = await once(sent.end(body), 'response');
      return { status: answer.statusCode, headers: answer.headers, body: await buffer(answer) };
    };
    if (await meddle(incoming, outgoing, pass, body)) return;
    const answer = await pass();
    outgoing.writeHead(answer.status, answer.headers).end(answer.body);
  });
  await once(front.listen(0, HOST), 'listening');
  onTestFinished(() => void front.close().closeAllConnections());
  const { port } = front.address();
  return { requests, port, env: server.envAt(port) };
}

/** Meddles with the first request that fits. */
export function onFirst(fits, meddle) {
  let isSpent = false;
  return async (incoming, ...rest) => {
    if (isSpent || !fits.test(`${incoming.method} ${incoming.url}`)) return false;
    isSpent = true;
    await meddle(incoming, ...rest);
    return true;
  };
}
