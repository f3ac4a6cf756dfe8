import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startMongo } from '../../e2e/support/mongo.js';

export const TARGETS = [['MongoDB, first load', 'Postgres, first load', 2.5]];

const noise = (range) => ({ $toLong: { $multiply: [{ $rand: {} }, range] } });
const oneOf = (...values) => ({ $arrayElemAt: [values, noise(values.length)] });
const text = (...parts) => ({ $concat: parts.map((part) => ({ $toString: part })) });
const after2020 = (milliseconds) => ({ $add: [new Date('2020-01-01'), milliseconds] });

/** The columns of the other suites, in MongoDB's own types. The server makes them, so that this process stays small. */
const ORDER = {
  _id: 0,
  id: { $toLong: { $add: [{ $multiply: ['$hundreds', 100] }, '$ones'] } },
  customer_id: { $toInt: noise(50_000) },
  reference: text('SO-', noise(1e10)),
  product: text(oneOf('Hex bolt, M8', 'Kugellager Größe 3', 'Hose 1/2"', 'Gasket set'), ' ', noise(900)),
  email: text('buyer', noise(1e6), '@example.com'),
  status: oneOf('open', 'paid', 'shipped', null),
  quantity: { $toInt: noise(100) },
  amount: { $divide: [{ $toDecimal: noise(1e7) }, 100] },
  weight: { $divide: [noise(1e5), 1000] },
  is_gift: oneOf(true, false),
  ordered_on: after2020({ $multiply: [noise(2000), 86_400_000] }),
  updated_at: after2020(noise(1.7e11)),
};

export async function prepare(bench) {
  const rows = bench.scaled(1_000_000);
  const server = await startMongo();
  const pipeline = [
    { $documents: [{ hundreds: { $range: [0, rows / 100] }, ones: { $range: [0, 100] } }] },
    ...['$hundreds', '$ones'].map((path) => ({ $unwind: path })),
    { $project: ORDER },
    { $out: 'orders' },
  ];
  await server.database('shop').aggregate(pipeline).toArray();
  await server.database('admin').command({ fsync: 1 });
  return {
    round() {
      bench.newWorkspace(server.url('shop'));
      writeFileSync(join(bench.workspace, '.env'), "SHOP__USERNAME=''\nSHOP__PASSWORD=''\n");
      bench.ingest('MongoDB, first load', { new: rows });
    },
    stop: server.stop,
  };
}
