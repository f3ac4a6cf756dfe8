import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const PEAK_MEMORY = fileURLToPath(new URL('peak-memory.cjs', import.meta.url));

/** Times a whole process, by default Node's. Another program writes its peak kilobytes to descriptor 3 by itself. */
export function measure(args, cwd, program) {
  const start = performance.now();
  const { status, output, error } = spawnSync(
    program ?? process.execPath,
    program ? args : ['--require', PEAK_MEMORY, ...args],
    {
      cwd,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    },
  );
  const seconds = (performance.now() - start) / 1000;
  if (error) throw error;
  const [, stdout, stderr, kilobytes] = output;
  if (status !== 0) throw new Error(`${program ?? 'node'} ${args.join(' ')} exited with ${status}\n${stderr}`);
  return { seconds, megabytes: Number(kilobytes) / 1024, stdout };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
