import { DAS } from '../bench.js';

export const TARGETS = [['empty Node'], ['das --help', 'empty Node', 3]];

export async function prepare(bench) {
  return {
    round() {
      bench.time('empty Node', ['--eval', ''], bench.folder);
      bench.time('das --help', [DAS, '--help'], bench.folder);
    },
  };
}
