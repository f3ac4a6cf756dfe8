import type { ReadRequest } from '../../model/source.ts';
import type { Relation, Session } from './engine.ts';
import type { Pool } from './pool.ts';
import { approach } from './read-plan.ts';
import { basisOf, boundsOf, mayBeNull } from './slices.ts';
import { Table } from './table.ts';

/** What the catalog says of a read. Only reading tells how many date windows have rows. */
export async function estimate(pool: Pool, relation: Relation, request: ReadRequest) {
  const table = new Table(request, await pool.using((session) => session.shape(relation)), pool.engine.dialect);
  const { rows, bytes } = table.shape;
  const { reads, cutting: wanted } = approach(table, request);
  const cutting = wanted?.movable && !(await pool.using((session) => isSteady(session, relation))) ? undefined : wanted;
  const { unfinished = [] } = request;
  const basis = basisOf(table, request, cutting);
  if (unfinished.some((slice) => boundsOf(slice)?.basis === basis)) return { rows, bytes, slices: unfinished.length };
  const afresh = { rows, bytes, startsAfresh: true };
  if (cutting && (cutting.every || rows === undefined)) return afresh;
  const ranges = cutting && rows ? Math.ceil(rows / cutting.rows) : 1;
  const nulls = cutting && ranges > 1 && mayBeNull(table, cutting);
  return { ...afresh, slices: ranges + Number(nulls ?? 0) + Number(reads === 'sweep') };
}

async function isSteady(session: Session, relation: Relation): Promise<boolean> {
  const { steady } = await session.begin(relation);
  await session.end();
  return steady;
}
