import { join } from 'node:path';
import { copyCsv } from '../data.js';

export const TARGETS = [
  ['JSONL, first load', 'CSV, first load', 1.5],
  ['JSONL x10, first load', 'JSONL, first load'],
];

export async function prepare(bench) {
  const loading = async (name, rows) => {
    const path = join(bench.folder, `orders-${rows}.jsonl`);
    await copyCsv(await bench.csv(rows), path, 'FORMAT json');
    return () => {
      bench.newWorkspace('./data');
      bench.place(path, 'orders.jsonl');
      bench.ingest(name, { new: rows });
    };
  };
  return {
    round: await loading('JSONL, first load', bench.scaled(1_000_000)),
    large: async () => (await loading('JSONL x10, first load', bench.scaled(10_000_000)))(),
  };
}
