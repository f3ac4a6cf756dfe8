import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const PEAK_MEMORY = fileURLToPath(new URL('peak-memory.cjs', import.meta.url));

/** Times a whole Node process. */
export function measure(args, cwd) {
  const start = performance.now();
  const { status, output } = spawnSync(process.execPath, ['--require', PEAK_MEMORY, ...args], {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const seconds = (performance.now() - start) / 1000;
  const [, stdout, stderr, kilobytes] = output;
  if (status !== 0) throw new Error(`node ${args.join(' ')} exited with ${status}\n${stderr}`);
  return { seconds, megabytes: Number(kilobytes) / 1024, stdout };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
