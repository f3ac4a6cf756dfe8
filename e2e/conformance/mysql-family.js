import { readFileSync } from 'node:fs';
import { corpusFile } from '../support/corpus.js';
import { startMysql } from '../support/mysql.js';
import { sqlDatabase } from './sql-database.js';

/** Settings that a server may have, each of which would bend a careless read. */
const AWKWARD = ['--default-time-zone=+05:30', '--transaction-isolation=READ-COMMITTED'];

export async function startFamily(flavour) {
  const server = await startMysql(flavour, { options: () => AWKWARD });
  await server.query(undefined, 'SET GLOBAL sql_select_limit = 5');
  let databases = 0;
  const database = (name) => {
    const run = (sql) =>
      server.query(name, `SET sql_mode = 'NO_BACKSLASH_ESCAPES', sql_select_limit = 1000000; ${sql}`);
    return sqlDatabase({
      url: server.url(name),
      run,
      quote: (identifier) => `\`${identifier}\``,
      types: { timestamp: 'datetime', text: 'text' },
      killBackends: () => server.killReaders(name),
    });
  };
  return {
    stop: server.stop,
    async newDatabase() {
      const name = `shop${++databases}`;
      await server.createDatabase(name);
      return database(name);
    },
    async chinook() {
      await server.query(undefined, readFileSync(corpusFile('sql/Chinook_MySql.sql'), 'utf8').trimStart());
      const { run, url } = database('Chinook');
      const rows = async (table, fields) =>
        (await run(`SELECT ${fields.map((field) => `CAST(${field} AS CHAR)`)} FROM ${table}`)).map(Object.values);
      return { url, rows };
    },
  };
}
