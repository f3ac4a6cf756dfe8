import { isWorkTable } from '../promote/promotion.ts';

/** The statements of promote that can touch rows. DuckDB gives a tree only for a query, so their heads are read here. */
export type Statement =
  | { kind: 'table' | 'view'; name: string; query: string }
  | { kind: 'insert'; table: string; query: string }
  | Update
  | { kind: 'drop' | 'drop all' | 'other' };

export type Update = { kind: 'update'; table: string; column: string; value: string; condition: string };

const NAME = '(?:"(?:[^"]|"")*"\\.?)+';

export function readStatement(sql: string): Statement {
  const head = (pattern: string) => new RegExp(`^\\s*${pattern}`, 's').exec(sql)?.slice(1) ?? [];
  const [kind, name = '', query = ''] = head('CREATE OR REPLACE TEMP (TABLE|VIEW) "(#[^"]*)" AS (.*)');
  if (isWorkTable(name)) return { kind: kind === 'TABLE' ? 'table' : 'view', name, query };
  const [into, rows = ''] = head(`INSERT INTO (${NAME})\\s+(?!\\s|VALUES)(.*)`);
  if (into) return { kind: 'insert', table: into, query: rows };
  const [table, column = '', value = '', condition = ''] = head(
    `UPDATE (${NAME}) SET "?([^"=]+?)"? = (\\w+) WHERE (.*)`,
  );
  if (table) return { kind: 'update', table, column, value, condition };
  const [ifExists, dropped = ''] = head('DROP TABLE (IF EXISTS )?temp\\."(#[^"]*)"');
  return { kind: isWorkTable(dropped) ? (ifExists ? 'drop all' : 'drop') : 'other' };
}
