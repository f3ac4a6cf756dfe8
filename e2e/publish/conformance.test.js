import { conformance } from '../../test/publish/suite.js';
import { mongoDatabases, postgresDatabases } from './servers.js';

const [newPostgres, newMongo] = [postgresDatabases(), mongoDatabases()];

conformance('postgres', {
  async create() {
    const { url, sql } = await newPostgres();
    return {
      entry: { to: url },
      rows: () => sql('SELECT id, customer, amount FROM orders'),
      remove: () => sql('DROP TABLE orders'),
      edit: () => sql('UPDATE orders SET amount = 0 WHERE id = 1'),
      occupy: () =>
        sql('CREATE TABLE orders (id bigint, customer text, amount numeric); INSERT INTO orders VALUES (9)'),
    };
  },
});

conformance('mongo', {
  create() {
    const { url, database } = newMongo();
    const orders = database.collection('orders');
    return {
      entry: { to: url },
      rows: async () =>
        (await orders.find().toArray()).map(({ id, customer, amount }) => [id, customer, String(amount)]),
      remove: () => orders.drop(),
      edit: () => orders.updateOne({ id: 1 }, { $set: { amount: 0 } }),
      occupy: () => orders.insertOne({ id: 9 }),
    };
  },
});
