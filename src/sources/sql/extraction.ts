import type { Receipt, Slice } from '../../model/load.ts';
import type { Extraction, ReadRequest } from '../../model/source.ts';
import { condition } from '../../model/sql.ts';
import type { Throttle } from '../records/throttle.ts';
import { checksumOf } from './checksum.ts';
import { asCursor, lowered, since, watermarkOf } from './cursor.ts';
import type { Relation, Session } from './engine.ts';
import type { Pool } from './pool.ts';
import { within } from './ranges.ts';
import { Readers, Restart } from './readers.ts';
import { Rows } from './rows.ts';
import { basisOf, boundsOf, rangesOf, slicesOf, uncutNotice } from './slices.ts';
import { chooseCutting } from './slicing.ts';
import { Table } from './table.ts';

export interface Reading {
  pool: Pool;
  pace: Throttle;
  relation: Relation;
  request: ReadRequest;
}

export async function extract(reading: Reading): Promise<Extraction> {
  const { pool, relation } = reading;
  const readers = new Readers(pool, relation);
  try {
    return await extraction(reading, readers, await readers.use((session) => plan(session, reading, readers.steady)));
  } catch (error) {
    await readers.close();
    throw pool.isTransient(error) ? new Restart(error.problems, error.cause) : error;
  }
}

/** What a request reads of a table, and how that is cut. */
export function approach(table: Table, { contract, watermark }: ReadRequest) {
  if (!contract.cursor || watermark === undefined)
    return { reads: 'all', cutting: chooseCutting(table, 'rows') } as const;
  if (contract.deletes === 'ignore') return { reads: 'changes', cutting: undefined } as const;
  return { reads: 'sweep', cutting: chooseCutting(table, 'keys') } as const;
}

async function plan(session: Session, { pool, relation, request }: Reading, steady: boolean) {
  const { contract, watermark: from, unfinished = [] } = request;
  const table = new Table(request, await session.shape(relation), pool.engine.dialect);
  const { reads, cutting: wanted } = approach(table, request);
  const cutting = wanted?.movable && !steady ? undefined : wanted;

  const whole = new Rows(pool.engine.dialect, relation);
  const cursor = contract.cursor && { ...contract.cursor, column: asCursor(table.require(contract.cursor.column)) };
  const filtered = whole.where(contract.filter && condition(contract.filter));
  const inScope = cursor ? since(filtered, cursor.column, cursor.initial) : filtered;
  const changed =
    cursor && from !== undefined
      ? since(inScope, cursor.column, lowered(cursor.column, from, cursor.lookback))
      : inScope;

  const basis = basisOf(table, request, cutting);
  const begun = unfinished.map(boundsOf).find((bounds) => bounds?.basis === basis);
  const watermark = begun ? begun.watermark : cursor && ((await watermarkOf(session, changed, cursor.column)) ?? from);
  const common = { by: cutting?.by.map(({ name }) => name) ?? [], basis, watermark };
  const slices = begun ? unfinished : slicesOf(await rangesOf(session, table, inScope, cutting), reads, common);

  const key = reads === 'sweep' ? contract.key.map((column) => table.require(column)) : [];
  return {
    scope: reads === 'all' ? ('complete' as const) : ('changes' as const),
    slices,
    notices: wanted && !cutting ? [uncutNotice(wanted, table.shape.rows)] : [],
    movable: slices.length > 1 && cutting?.movable === true,
    cursor: cursor && { from, watermark },
    /** The slice may be an earlier load's, and cut by other columns than this one. */
    contents(slice: Slice) {
      const bounds = boundsOf(slice);
      const by = (bounds?.by ?? []).flatMap((name) => table.shape.columns.filter((column) => column.name === name));
      if (by.length !== (bounds?.by.length ?? 0)) return undefined;
      return {
        rows: within(slice.keysOnly ? inScope : changed, by, bounds ?? {}),
        fields: slice.keysOnly ? table.fields.filter(({ column }) => key.includes(column)) : table.fields,
      };
    },
  };
}

async function extraction(
  { pool, pace, request }: Reading,
  readers: Readers,
  { scope, slices, notices, movable, cursor, contents }: Awaited<ReturnType<typeof plan>>,
): Promise<Extraction> {
  readers.needsOneMoment = movable;
  const width = slices.length > (scope === 'complete' ? 1 : 2) ? await readers.widen() : 1;
  return {
    scope,
    slices,
    notices,
    atOnce: scope === 'complete' || readers.shared ? width : 1,
    read: (slice, emit) =>
      readers.use(async (session) => {
        const { rows, fields } = contents(slice) ?? {};
        if (!rows || !fields) throw new Error(`the slice ${slice.name} is not of this table`);
        // A checksum lets a later moment tell whether the slice is still the same, and so has lost or gained no row.
        const checksumNow = () => checksumOf(session, rows, fields, pace);
        const before = movable || request.contract.checksum ? await checksumNow() : undefined;
        await session.stream(rows.select(fields), (batch) => emit(batch).then(() => pace(batch.rows)));
        return {
          fields: fields.map(({ column }) => column.name),
          encoding: 'sql',
          positions: 'row',
          cursor: slice.keysOnly ? undefined : cursor,
          sourceChecksum: before && (readers.steady || before === (await checksumNow())) ? before : undefined,
        };
      }),
    async holds(receipt: Receipt) {
      const now = contents(receipt);
      return (
        now !== undefined &&
        receipt.sourceChecksum === (await readers.use((session) => checksumOf(session, now.rows, now.fields, pace)))
      );
    },
    mayRetry: (error) => pool.isTransient(error),
    close: () => readers.close(),
  };
}
