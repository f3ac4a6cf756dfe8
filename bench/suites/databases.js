import { join } from 'node:path';
import Database from 'libsql';
import { startMysql } from '../../e2e/support/mysql.js';
import { TYPES } from '../data.js';

export const TARGETS = [
  ['MariaDB, first load', 'Postgres, first load', 1.5],
  ['SQLite, first load', 'Postgres, first load', 1.5],
];

const creation = (own) =>
  `CREATE TABLE orders (${Object.entries(TYPES).map(([name, type]) => `${name} ${own[type] ?? type}`)}, PRIMARY KEY (id))`;

const noise = (range) => `(abs(random()) % ${range})`;
const oneOf = (...values) => `'${JSON.stringify(values)}' ->> ${noise(values.length)}`;

/** The columns of the other suites. SQLite reads no CSV, so it makes the like of them. */
const SQLITE_ORDER = [
  'i',
  noise(50_000),
  "'SO-' || hex(randomblob(5))",
  `(${oneOf('Hex bolt, M8', 'Kugellager Größe 3', 'Hose 1/2"', 'Gasket set')}) || ' ' || ${noise(900)}`,
  `'buyer' || ${noise(1e6)} || '@example.com'`,
  oneOf('open', 'paid', 'shipped', null),
  noise(100),
  `${noise(1e7)} / 100.0`,
  `${noise(1e5)} / 1000.0`,
  noise(2),
  `date('2020-01-01', ${noise(2000)} || ' days')`,
  `datetime('2020-01-01', ${noise(1.7e8)} || ' seconds') || printf('.%06d', ${noise(1e6)})`,
];

function writeSqlite(path, rows) {
  const file = new Database(path);
  file.exec(`${creation({ bigint: 'integer' })};
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})
    INSERT INTO orders SELECT ${SQLITE_ORDER} FROM n`);
  file.close();
}

async function startMariadb(csv) {
  const server = await startMysql('mariadb', { options: () => ['--innodb-buffer-pool-size=512M'] });
  const fields = Object.keys(TYPES).map((name) => (['status', 'is_gift'].includes(name) ? `@${name}` : name));
  await server.createDatabase('shop');
  await server.query(
    'shop',
    `${creation({ varchar: 'varchar(60)', timestamp: 'datetime(6)' })};
     LOAD DATA INFILE '${csv}' INTO TABLE orders FIELDS TERMINATED BY ',' ENCLOSED BY '"' IGNORE 1 LINES (${fields})
       SET status = nullif(@status, ''), is_gift = @is_gift = 'true';
     ANALYZE TABLE orders`,
  );
  return server;
}

export async function prepare(bench) {
  const rows = bench.scaled(1_000_000);
  const server = await startMariadb(await bench.csv(rows));
  const file = join(bench.folder, 'orders.sqlite');
  writeSqlite(file, rows);
  return {
    round() {
      bench.newWorkspace(server.url('shop'));
      bench.ingest('MariaDB, first load', { new: rows });
      bench.newWorkspace(`sqlite:///${file}`);
      bench.ingest('SQLite, first load', { new: rows });
    },
    stop: server.stop,
  };
}
