import { identifier } from '../../../model/sql.ts';
import type { CatalogColumn } from './catalog.ts';
import type { Connection } from './connection.ts';

const SAMPLE_ROWS = 1_000_000;
export const NUMERIC_TYPES = ['numeric', 'money'];

/** What a column holds, where its declaration does not say. */
export interface Sample {
  /** The most digits before and after the point. */
  whole?: number;
  scale?: number;
  /** NaN or infinity. */
  special?: boolean;
  /** Arrays that are no plain lists. PostgreSQL does not enforce declared dimensions. */
  irregular?: boolean;
}

/** Whether an array's subscripts start anywhere but at 1. */
export function hasOwnBounds(array: string): string {
  return `strpos(replace(array_dims(${array}), '[1:', ''), '[') > 0`;
}

export async function sample(connection: Connection, table: string, column: CatalogColumn): Promise<Sample> {
  const { name, base, dimensions } = column;
  if (dimensions > 1) return {};
  const values = `(SELECT ${identifier(name)} AS value FROM ${table} LIMIT ${SAMPLE_ROWS}) AS sample`;
  const ask = async (needed: boolean, query: string) => (needed ? (await connection.rows<Sample>(query))[0] : {});
  return {
    ...(await ask(
      dimensions === 1,
      `SELECT bool_or(array_ndims(value) > 1 OR ${hasOwnBounds('value')}) AS irregular FROM ${values}`,
    )),
    ...(await ask(
      NUMERIC_TYPES.includes(base),
      `SELECT coalesce(max(length(split_part(digits, '.', 1))), 0) AS whole,
        coalesce(max(length(rtrim(split_part(digits, '.', 2), '0'))), 0) AS scale,
        bool_or(digits IN ('NaN', 'Infinity')) AS special
      FROM (SELECT abs(${dimensions ? 'unnest' : ''}(value)::numeric)::text AS digits FROM ${values} OFFSET 0) AS numbers`,
    )),
  };
}

export async function isUnique(connection: Connection, table: string, key: string[]): Promise<boolean> {
  if (key.length === 0) return false;
  const repeats = `SELECT FROM ${table} GROUP BY ${key.map(identifier).join(', ')} HAVING count(*) > 1 LIMIT 1`;
  return (await connection.rows(repeats)).length === 0;
}
