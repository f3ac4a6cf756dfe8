import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import XLSX from '@e965/xlsx';
import { duck } from './shop.js';

const COLUMNS = 'id, customer, amount::VARCHAR';

function file(format, rows) {
  const name = `out/orders.${format}`;
  return {
    create: () => ({
      entry: format === 'xlsx' ? { to: name } : { to: 'out', format },
      isFile: true,
      rows: (shop) => rows(shop.path(name)),
      remove: (shop) => shop.remove(name),
      edit: (shop) => appendFileSync(shop.path(name), '\n'),
      occupy: (shop) => shop.write(name, 'mine'),
    }),
  };
}

const objects = (list) => list.map(({ id, customer, amount }) => [id, customer, amount]);
const lines = (path) => readFileSync(path, 'utf8').split('\n').slice(0, -1);

/** The data files of a Delta table that has no checkpoint yet. */
function liveFiles(folder) {
  const log = readdirSync(`${folder}/_delta_log`).flatMap((name) => lines(`${folder}/_delta_log/${name}`));
  const actions = log.map((line) => JSON.parse(line));
  const added = actions.flatMap(({ add }) => add ?? []);
  return added.filter(({ path }) => !actions.some(({ remove }) => remove?.path === path));
}

const inDuckDb = (sql) => (shop) => duck(sql, shop.path('reports.duckdb'));

/** The publishers that need no server, with readers that share no code with them. */
export const LOCAL_TARGETS = {
  csv: file('csv', (path) =>
    lines(path)
      .slice(1)
      .map((line) => line.split(',')),
  ),
  json: file('json', (path) => objects(JSON.parse(readFileSync(path, 'utf8')))),
  jsonl: file('jsonl', (path) => objects(lines(path).map((line) => JSON.parse(line)))),
  parquet: file('parquet', (path) => duck(`SELECT ${COLUMNS} FROM '${path}'`)),
  xlsx: file('xlsx', (path) => objects(XLSX.utils.sheet_to_json(XLSX.read(readFileSync(path)).Sheets.orders))),
  duckdb: {
    create: () => ({
      entry: { to: 'reports.duckdb' },
      rows: inDuckDb(`SELECT ${COLUMNS} FROM orders`),
      remove: inDuckDb('DROP TABLE orders'),
      edit: inDuckDb('UPDATE orders SET amount = 0 WHERE id = 1'),
      occupy: inDuckDb('CREATE TABLE orders AS SELECT 9 AS id'),
    }),
  },
  delta: {
    create: () => ({
      entry: { to: 'out', format: 'delta' },
      async rows(shop) {
        const paths = liveFiles(shop.path('out/orders')).map(({ path }) => `'${shop.path(`out/orders/${path}`)}'`);
        return paths.length ? duck(`SELECT ${COLUMNS} FROM read_parquet([${paths}])`) : [];
      },
      remove: (shop) => shop.remove('out'),
      async edit(shop) {
        const [old] = liveFiles(shop.path('out/orders'));
        await duck(`COPY (SELECT * REPLACE (if(id = 1, 0, amount)::DECIMAL(12,2) AS amount)
          FROM '${shop.path(`out/orders/${old.path}`)}') TO '${shop.path('out/orders/edited.parquet')}'`);
        const actions = [{ remove: { path: old.path, dataChange: true } }, { add: { ...old, path: 'edited.parquet' } }];
        const version = readdirSync(shop.path('out/orders/_delta_log')).length;
        shop.write(
          `out/orders/_delta_log/${String(version).padStart(20, '0')}.json`,
          actions.map((one) => JSON.stringify(one)).join('\n'),
        );
      },
      occupy(shop) {
        const schemaString = JSON.stringify({
          type: 'struct',
          fields: [{ name: 'id', type: 'long', nullable: true, metadata: {} }],
        });
        const metaData = {
          id: 'mine',
          format: { provider: 'parquet' },
          schemaString,
          partitionColumns: [],
          configuration: {},
        };
        const actions = [{ protocol: { minReaderVersion: 1, minWriterVersion: 2 } }, { metaData }];
        shop.write(
          `out/orders/_delta_log/${'0'.repeat(20)}.json`,
          actions.map((one) => JSON.stringify(one)).join('\n'),
        );
      },
    }),
  },
};
