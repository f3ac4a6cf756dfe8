import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { installed } from './server.js';

/** `ask` runs one of the commands in delta-rs.py on a table, one at a time. */
export function startDeltaRs() {
  const script = fileURLToPath(new URL('delta-rs.py', import.meta.url));
  const child = spawn(installed('delta', 'python'), [script], { stdio: ['pipe', 'pipe', 'inherit'] });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async ask(command, path, args = {}) {
      child.stdin.write(`${JSON.stringify([command, path, args])}\n`);
      const { result, error } = JSON.parse((await answers.next()).value ?? '{"error": "delta-rs has ended"}');
      if (error) throw new Error(error);
      return result;
    },
    stop: () => void child.stdin.end(),
  };
}
