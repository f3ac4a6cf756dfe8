import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const HOST = '127.0.0.1';
const START_SECONDS = 150;

export function freePort() {
  return new Promise((resolve, reject) => {
    const probe = createServer().on('error', reject);
    probe.listen(0, HOST, () => {
      const { port } = probe.address();
      probe.close(() => resolve(port));
    });
  });
}

/** A program that scripts/install-servers.sh took from conda-forge. */
export function installed(environment, program) {
  return join(process.env.DAS_SERVERS ?? join(homedir(), '.cache/das-servers'), environment, 'bin', program);
}

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, HOST, () => socket.end(() => resolve(true))).on('error', () => resolve(false));
  });

/** Starts a program, and waits until it listens on the port. It ends with `stop`, or with this process. */
export async function startServer(program, args, port, options = {}) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log = (log + text).slice(-8000)));
  const ended = once(child, 'exit').catch((error) => (log += error));
  const kill = () => child.kill('SIGKILL');
  process.on('exit', kill);
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await ended;
  };
  for (const deadline = Date.now() + START_SECONDS * 1000; !(await isListening(port)); await sleep(100)) {
    if (child.exitCode === null && Date.now() < deadline) continue;
    await stop();
    throw new Error(`${program} did not start:\n${log}`);
  }
  return { pid: child.pid, stop };
}
