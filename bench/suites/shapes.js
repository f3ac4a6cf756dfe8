import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS, timeCommands } from '../commands.js';
import { COLUMNS, contractOf, writeCsv } from '../data.js';
import { SHAPES } from '../shapes.js';

const [RESOURCES, VERSIONS] = [500, 50];
const NIGHTS = ['first load', 'second night'];
const NAMES = [...Object.keys(SHAPES), `${RESOURCES} resources`, `${VERSIONS} versions a key`];

/** A night is compared with the usual first load, as only one that is like the night before can be cheaper. */
const INGESTS = ['CLI', 'library'].flatMap((way) => [
  ...NAMES.flatMap((name) => NIGHTS.map((night) => [`${name}, ${night}, ${way}`, `usual, first load, ${way}`, 2])),
  ...NIGHTS.map((night) => [`10 rows, ${night}, ${way}`, 'floor']),
]);
export const TARGETS = [
  ...INGESTS,
  ...Object.keys(COMMANDS).flatMap((command) => [
    ...NAMES.map((name) => [`${name}, ${command}`, `usual, ${command}`, 2]),
    [`10 rows, ${command}`, 'floor'],
  ]),
];

export async function prepare(bench) {
  const usualRows = bench.scaled(1_000_000);
  const write = async (name, rows, night, columns) => {
    const path = join(bench.folder, `${name}-${night}.csv`);
    await writeCsv(path, rows, night, columns);
    return path;
  };

  /** Each case fills an empty workspace, and calls `ingest` with the night, its bytes and its counts. */
  const cases = new Map();
  for (const [name, shape] of Object.entries({ ...SHAPES, '10 rows': {} })) {
    const { first = (rows) => ({ new: rows }), second = (rows) => ({ changed: Math.floor(rows / 100) }) } = shape;
    const rows = name === '10 rows' ? 10 : bench.scaled(1_000_000 * (shape.rows ?? 1));
    const files = [await write(name, rows, 0, shape.columns), await write(name, rows, 1, shape.columns)];
    cases.set(name, (ingest) => {
      writeFileSync(join(bench.workspace, 'contracts/shop/orders.odcs.yaml'), contractOf(shape));
      for (const [night, counts] of [first, second].entries()) {
        bench.place(files[night], 'orders.csv');
        ingest(night, rows > 10 ? statSync(files[night]).size : undefined, counts(rows));
      }
    });
  }

  const each = usualRows / RESOURCES;
  const small = [await write('small', each, 0), await write('small', each, 1)];
  cases.set(`${RESOURCES} resources`, (ingest) => {
    const names = Array.from({ length: RESOURCES }, (_, index) => `t${index}`);
    for (const name of names)
      writeFileSync(join(bench.workspace, `contracts/shop/${name}.odcs.yaml`), contractOf({ name }));
    for (const [night, counts] of [{ new: usualRows }, { changed: RESOURCES * Math.floor(each / 100) }].entries()) {
      for (const name of names) bench.place(small[night], `${name}.csv`);
      ingest(night, RESOURCES * statSync(small[night]).size, counts);
    }
  });

  // The history comes in one file, ordered by a cursor. The second night brings as many versions again.
  const keys = usualRows / VERSIONS;
  const stamped = (id, seconds) => ({
    ...COLUMNS,
    id: ['bigint', id],
    updated_at: ['timestamp', `TIMESTAMP '2020-01-01' + to_seconds(${seconds})`],
  });
  const versions = await write('versions', usualRows, 0, stamped(`i % ${keys}`, 'i'));
  const further = await write('versions', usualRows, 1, stamped(`i % ${keys}`, `i + ${usualRows}`));
  cases.set(`${VERSIONS} versions a key`, (ingest) => {
    const properties = { cursor: 'updated_at', spec_ref: { path: '*.csv' } };
    writeFileSync(join(bench.workspace, 'contracts/shop/orders.odcs.yaml'), contractOf({ properties }));
    bench.place(versions, '1.csv');
    ingest(0, statSync(versions).size, { new: keys, changed: usualRows - keys });
    bench.place(further, '2.csv');
    ingest(1, statSync(further).size, { changed: usualRows });
  });

  const timeAll = (way, afterwards) => {
    for (const [name, run] of cases) {
      bench.newWorkspace('./data', { contract: null });
      run((night, bytes, counts) => bench.ingest(`${name}, ${NIGHTS[night]}, ${way}`, counts, { bytes, way }));
      afterwards?.(bench, name, SHAPES[name] ?? {}, bench.samples.get(`${name}, ${NIGHTS[0]}, ${way}`)[0].bytes);
    }
  };
  return { round: () => timeAll('CLI'), large: () => timeAll('library', timeCommands) };
}
