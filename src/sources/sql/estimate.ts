import type { ReadRequest } from '../../model/source.ts';
import type { Relation } from './engine.ts';
import type { Pool } from './pool.ts';
import { approach } from './read-plan.ts';
import { basisOf, boundsOf, mayBeNull } from './slices.ts';
import { Table } from './table.ts';

/** What the catalog says of a read. Only reading tells how many date windows have rows. */
export async function estimate(pool: Pool, relation: Relation, request: ReadRequest) {
  const table = new Table(request, await pool.using((session) => session.shape(relation)), pool.engine.dialect);
  const { rows, bytes } = table.shape;
  const { reads, cutting } = approach(table, request);
  const { unfinished = [] } = request;
  const basis = basisOf(table, request, cutting);
  if (unfinished.some((slice) => boundsOf(slice)?.basis === basis)) return { rows, bytes, slices: unfinished.length };
  const afresh = { rows, bytes, startsAfresh: true };
  if (cutting && (cutting.every || rows === undefined)) return afresh;
  const ranges = cutting && rows ? Math.ceil(rows / cutting.rows) : 1;
  const nulls = cutting && ranges > 1 && mayBeNull(table, cutting);
  return { ...afresh, slices: ranges + Number(nulls ?? 0) + Number(reads === 'sweep') };
}
