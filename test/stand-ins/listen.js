import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** A local server for one test. `kill` cuts its connections. */
export async function listen(serve, create = createServer) {
  const sockets = new Set();
  const server = create((socket) => {
    sockets.add(socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket)));
    Promise.resolve(serve(socket)).catch(() => socket.destroy());
  });
  const kill = () => {
    for (const socket of sockets) socket.destroy();
  };
  const stop = () => {
    kill();
    server.close();
  };
  onTestFinished(stop);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, kill, stop, connections: () => sockets.size };
}

/** The next rows of an iterator, which stays open. */
export function take(rows, count) {
  const page = [];
  for (let next; page.length < count && !next?.done; ) {
    next = rows.next();
    if (!next.done) page.push(next.value);
  }
  return page;
}
