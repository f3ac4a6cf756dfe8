import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { exactPath, identifier, literal } from '../../../model/sql.ts';
import type { Add } from './actions.ts';
import type { StoredColumn } from './schema.ts';
import { numbered, type Site } from './site.ts';
import { described, type Extent, statistics } from './statistics.ts';

/** A file of a table. Until it is committed it is only at `staged`. */
export interface DataFile extends Add {
  staged?: string;
}

type Pairs<Value> = { key: string; value: Value }[];

interface Written {
  filename: string;
  count: string;
  column_statistics: Pairs<Pairs<string>>;
}

/** A row group is held in memory whatever the budget. A larger dictionary is mostly built only to be given up. */
const PARQUET = `FORMAT parquet, FILE_SIZE_BYTES '256MB', ROW_GROUP_SIZE_BYTES '48MB', DICTIONARY_SIZE_LIMIT 4096,
  WRITE_BLOOM_FILTER false, RETURN_STATS`;

/** A name starts with the version that its file was written for, which tells those that can never be committed. */
export const namePrefix = (version: number) => `das-${numbered(version)}-`;

function dataFile(staged: string, version: number, stats: string): DataFile {
  const path = `${namePrefix(version)}${randomUUID()}.parquet`;
  const { size } = statSync(staged);
  return { path, partitionValues: {}, size, modificationTime: Date.now(), dataChange: true, stats, staged };
}

export function scan(paths: string[], options = ''): string {
  return `read_parquet([${paths.map(exactPath).join(', ')}], hive_partitioning = false${options})`;
}

/** A query for the rows of local files, in the types that das reads. `mayLack`: a file may lack some of the columns. */
export function readRows(columns: StoredColumn[], paths: string[], mayLack: boolean): string {
  const none = `SELECT ${columns.map(({ name, stored }) => `NULL::${stored} AS ${identifier(name)}`)} WHERE false`;
  const rows =
    (paths.length === 0 && `(${none})`) ||
    (mayLack ? `(${none} UNION ALL BY NAME FROM ${scan(paths, ', union_by_name = true')})` : scan(paths));
  return `SELECT ${columns.map(({ name, type }) => `${identifier(name)}::${type} AS ${identifier(name)}`)} FROM ${rows}`;
}

/** Writes a query's rows to local files, for a version to come. Its columns count by position. */
export async function writeRows(site: Site, version: number, columns: StoredColumn[], query: string) {
  const values = columns.map(({ name, type, stored, nullable }, index) => {
    const value = `"#${index}"::${type}::${stored}`;
    return `${nullable ? value : `coalesce(${value}, error(${literal(`${name} cannot be NULL`)}))`} AS ${identifier(name)}`;
  });
  const written = await site.engine.rows<Written>(`
    COPY (SELECT ${values} FROM (${query}\n) AS given(${columns.map((_, index) => `"#${index}"`)}))
    TO ${literal(join(site.scratch, randomUUID()))} (${PARQUET})`);
  return written
    .filter(({ count }) => count !== '0')
    .map(({ filename, count, column_statistics: found }) => {
      const extents = new Map(found.map(({ key, value }) => [key, Object.fromEntries(value.map(Object.values))]));
      const stats = statistics(count, columns, (name) => extents.get(identifier(name)));
      return dataFile(filename, version, stats);
    });
}

/** Takes another writer's local files as they are. Undefined if their columns are not the stored ones. */
export async function adoptFiles({ engine }: Site, version: number, columns: StoredColumn[], paths: string[]) {
  const shapeOf = async (query: string) =>
    JSON.stringify(await engine.rows(`SELECT column_name, column_type FROM (DESCRIBE ${query})`));
  const wanted = await shapeOf(`SELECT ${columns.map(({ name, stored }) => `NULL::${stored} AS ${identifier(name)}`)}`);
  const measured = described(columns).map(({ name }) => name);
  const extents = measured
    .map(identifier)
    .map((name) => `{min: min(${name})::VARCHAR, max: max(${name})::VARCHAR, null_count: count(*) - count(${name})}`);
  const files = [];
  for (const path of paths) {
    if ((await shapeOf(`FROM ${scan([path])}`)) !== wanted) return undefined;
    const [found] = await engine.rows<{ count: string; extents: Extent[] }>(
      `SELECT count(*) AS count, [${extents}] AS extents FROM ${scan([path])}`,
    );
    if (!found || found.count === '0') continue;
    const stats = statistics(found.count, columns, (name) => found.extents[measured.indexOf(name)]);
    files.push(dataFile(path, version, stats));
  }
  return files;
}
