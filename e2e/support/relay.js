import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { HOST } from './server.js';

/**
 * A link to a server that a test can watch and break. Before it passes on the `nth` message that holds `text`, it
 * awaits that step's action, which gets the link's `cut`.
 */
export async function relayTo(port) {
  const sockets = new Set();
  const steps = [];
  const relay = {
    /** Everything that clients have sent. */
    sent: '',
    mostOpen: 0,
    isIdle: () => sockets.size === 0,
    before: (text, nth, action) => steps.push({ text, left: nth, action }),
    cutAll: () => {
      for (const socket of sockets) socket.destroy();
    },
  };
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ port, host: HOST, noDelay: true });
    const cut = () => {
      sockets.delete(client);
      client.destroy();
      server.destroy();
    };
    sockets.add(client);
    relay.mostOpen = Math.max(relay.mostOpen, sockets.size);
    server.on('error', cut).pipe(client);
    client.on('error', cut).on('close', cut);
    client.on('data', async (message) => {
      client.pause();
      relay.sent += message.toString('latin1');
      for (const step of steps) if (message.includes(step.text) && --step.left === 0) await step.action(cut);
      server.write(message);
      client.resume();
    });
  }).listen(0, HOST);
  onTestFinished(() => {
    relay.cutAll();
    listener.close();
  });
  await once(listener, 'listening');
  return Object.assign(relay, { port: listener.address().port });
}
