/** Each case, what it is compared with, and the most that the ratio should be. */
export const TARGETS = [
  ['CSV, first load', 'floor', 3.5],
  ['CSV, 1% changed', 'floor', 3],
  ['CSV, unchanged', 'floor', 0.4],
  ['CSV x10, first load', 'CSV, first load', 11],
  ['CSV x10, 1% changed', 'CSV, 1% changed', 11],
];

/** `round` runs once in every round, `large` once after them all, and `stop` at the end. */
export async function prepare(bench) {
  const twoNights = async (label, rows) => {
    bench.newWorkspace('./data');
    await bench.twoNights(label, rows);
  };
  return {
    async round() {
      await twoNights('CSV', bench.scaled(1_000_000));
      bench.ingest('CSV, unchanged', { landed: 0 });
    },
    large: () => twoNights('CSV x10', bench.scaled(10_000_000)),
  };
}
