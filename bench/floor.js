// The floor: a typed read_csv into a fresh DuckDB file, with no landing, checks or history.
import { DuckDBInstance } from '@duckdb/node-api';
import { TYPES } from './data.js';

const [csv, database] = process.argv.slice(2);
const instance = await DuckDBInstance.create(database);
const connection = await instance.connect();
const columns = Object.entries(TYPES).map(([name, type]) => `${name}: '${type}'`);
await connection.run(
  `CREATE TABLE orders AS FROM read_csv($csv, header = true, auto_detect = false, columns = {${columns}})`,
  { csv },
);
connection.closeSync();
instance.closeSync();
