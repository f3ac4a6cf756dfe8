import type { Relation } from '../../generators/relations.ts';
import { isExact, typeName } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { isFailure } from '../model/problem.ts';
import { identifier, literal } from '../model/sql.ts';
import { views } from '../model/table-layout.ts';
import type { QueryResult } from '../model/warehouse.ts';
import { query } from '../run/inspect.ts';
import type { Workspace } from '../workspace/settings.ts';
import { glance } from './glance.ts';
import { hiddenColumns } from './hidden.ts';

export const PAGE_ROWS = 50;
export const MOST_VERSIONS = 200;
export const MOST_CHARACTERS = 2000;

/** The place of a version in its table, as in `3.17`: its load and its `_seq`. */
const POSITION = /^(\d{1,18})\.(\d{1,18})$/;

export interface Cell {
  column: Column;
  /** Undefined where it is hidden. */
  value?: unknown;
  /** It differs from the version before. */
  isChanged?: boolean;
}

export interface Version {
  position: string;
  load: string;
  validFrom: string;
  isDeleted: boolean;
  cells: Cell[];
}

const META = '_load_id, _seq, _valid_from, _deleted';
const NEWEST_FIRST = 'ORDER BY _load_id DESC, _seq DESC';

const tableOf = ({ schema, table }: Relation) => `${identifier(schema)}.${identifier(table)}`;

/** Has a short look at a table's rows. Where its contract is ahead of it, it reads the columns that are there. */
export function readRows(
  workspace: Workspace,
  relation: Relation,
  read: (rows: ReturnType<typeof rowsOf>) => Promise<Version[]>,
) {
  return glance(workspace, async (patience) => {
    const ask = (sql: string) => query(workspace, sql, patience);
    try {
      return await read(rowsOf(relation, relation.columns, ask));
    } catch (error) {
      if (!isFailure(error, 'badQuery')) throw error;
      const stored = new Set((await ask(`FROM ${tableOf(relation)} LIMIT 0`)).columns.map(({ name }) => name));
      const columns = relation.columns.filter(({ name }) => stored.has(name));
      return read(rowsOf(relation, columns, ask));
    }
  });
}

/** A hidden column is never selected, and never compared with what a visitor typed. */
function rowsOf(relation: Relation, columns: Column[], ask: (sql: string) => Promise<QueryResult>) {
  const table = tableOf(relation);
  const hidden = hiddenColumns(relation);
  const values = columns.map((column) => (hidden.has(column) ? 'NULL' : bounded(column))).join(', ');
  const versionOf = ([load, seq, validFrom, isDeleted, ...found]: unknown[]): Version => ({
    position: `${load}.${seq}`,
    load: String(load),
    validFrom: String(validFrom),
    isDeleted: isDeleted === true,
    cells: columns.map((column, index) => ({
      column,
      value: hidden.has(column) ? undefined : found[index],
      isChanged: found[columns.length + index] === true,
    })),
  });

  return {
    /** Current rows, the last changed first, and one more than a page holds if there is one. */
    async current({ column, text, before }: { column?: Column; text: string; before?: string }): Promise<Version[]> {
      const [, load, seq] = POSITION.exec(before ?? '') ?? [];
      const isFiltered = column && text && !hidden.has(column);
      const conditions = [
        isFiltered ? `contains(lower(${identifier(column.name)}::VARCHAR), lower(${literal(text)}))` : 'true',
        load ? `(_load_id, _seq) < (${load}, ${seq})` : 'true',
      ];
      // Only the key is ranked, and only a page of whole rows is read.
      const { __current: current } = views({ ...relation, columns }, { table, quote: identifier });
      const page = `SELECT _load_id, _seq FROM (${current}) WHERE ${conditions.join(' AND ')} ${NEWEST_FIRST} LIMIT ${PAGE_ROWS + 1}`;
      const sql = `SELECT ${META}, ${values} FROM ${table} SEMI JOIN (${page}) USING (_load_id, _seq) ${NEWEST_FIRST}`;
      return (await ask(sql)).rows.map(versionOf);
    },

    /** The versions of a key, newest first: of the one with these texts, or of the one that has a version there. */
    async versions(key: string[] | { position: string }): Promise<Version[]> {
      const names = relation.key.map(({ name }) => identifier(name)).join(', ');
      const [, load = -1, seq = -1] = (!Array.isArray(key) && POSITION.exec(key.position)) || [];
      const chosen = Array.isArray(key)
        ? `WHERE ${relation.key.map((column, index) => (hidden.has(column) ? 'false' : equals(column, key[index]))).join(' AND ')}`
        : `SEMI JOIN (SELECT ${names} FROM ${table} WHERE _load_id = ${load} AND _seq = ${seq}) USING (${names})`;
      const changes = columns
        .map(({ name }) => identifier(name))
        .map((name) => `lag(_seq) OVER w IS NOT NULL AND ${name} IS DISTINCT FROM lag(${name}) OVER w`);
      const sql = `SELECT ${META}, ${values}, ${changes.join(', ')} FROM (FROM ${table} ${chosen})
        WINDOW w AS (ORDER BY _load_id, _seq) ${NEWEST_FIRST} LIMIT ${MOST_VERSIONS + 1}`;
      return (await ask(sql)).rows.map(versionOf);
    },
  };
}

/** One character more than is shown tells that there are more. */
function bounded({ name, type }: Column): string {
  const column = identifier(name);
  const isLong = ['text', 'json', 'blob'].includes(type.kind);
  return isLong ? `left(${column}::VARCHAR, ${MOST_CHARACTERS + 1})` : column;
}

function equals({ name, type }: Column, text = ''): string {
  const same = `${identifier(name)} = TRY_CAST(${literal(text)} AS ${typeName(type)})`;
  // The cast alone would find key 2 for 1.5.
  return isExact(type)
    ? `${same} AND ${identifier(name)}::VARCHAR::DOUBLE = TRY_CAST(${literal(text)} AS DOUBLE)`
    : same;
}
