import { pathToFileURL } from 'node:url';
import Database from 'libsql';
import { corpusFile } from '../support/corpus.js';

const KINDS = { INTEGER: 'integer', NUMERIC: 'decimal', DATETIME: 'timestamp', NVARCHAR: 'text' };

export const chinookFile = () => corpusFile('sql/Chinook_Sqlite.sqlite');

/** Chinook's tables as the SQLite file has them, read with none of das's code. */
export function chinookTables() {
  const file = new Database(`${pathToFileURL(chinookFile())}?mode=ro`);
  const all = (sql) => file.prepare(sql).all();
  return all("SELECT name FROM sqlite_schema WHERE type = 'table'").map(({ name }) => {
    const fields = all(`PRAGMA table_info(${name})`);
    const columns = Object.fromEntries(fields.map((field) => [field.name, KINDS[/^\w+/.exec(field.type)]]));
    const texts = Object.entries(columns).map(
      ([field, kind]) => `${kind === 'decimal' ? `printf('%.2f', ${field})` : `CAST(${field} AS TEXT)`} AS ${field}`,
    );
    const key = fields.filter(({ pk }) => pk).map((field) => field.name);
    return { name, columns, key, rows: all(`SELECT ${texts} FROM ${name}`) };
  });
}

export async function copyChinook(database, tables) {
  for (const { name, columns, key, rows } of tables) {
    await database.create(name, columns, key);
    await database.insert(name, rows);
  }
  return database;
}
