import type { SliceFacts } from '../../model/load.ts';
import type { Extraction, ReadRequest } from '../../model/source.ts';
import type { Throttle } from '../records/throttle.ts';
import { checksumOf } from './checksum.ts';
import type { Relation } from './engine.ts';
import type { Pool } from './pool.ts';
import { planRead, type ReadPlan } from './read-plan.ts';
import { Readers, Restart } from './readers.ts';
import { Rows } from './rows.ts';
import { Table } from './table.ts';

const CHANGED_MEANWHILE = 'it changed while it was read with no snapshot, so no row is taken for deleted this time';

export interface Reading {
  pool: Pool;
  pace: Throttle;
  relation: Relation;
  request: ReadRequest;
}

export async function extract(reading: Reading): Promise<Extraction> {
  const { pool, pace, relation, request } = reading;
  const { dialect } = pool.engine;
  const readers = new Readers(pool, relation);
  // Landing retries a slice, and nothing that comes before the slices.
  const orRestart = (error: unknown) =>
    Promise.reject(pool.isTransient(error) ? new Restart(error.problems, error.cause) : error);
  const plan = await readers
    .use(async (session) => {
      const table = new Table(request, await session.shape(relation), dialect);
      return planRead(session, readers.steady, table, new Rows(dialect, relation), request);
    })
    .catch(orRestart);
  const { scope, slices, notices } = plan;
  readers.needsOneMoment = plan.movable;
  const isCut = slices.some(({ bounds }) => bounds);
  const width = isCut ? await readers.widen().catch(orRestart) : 1;

  return {
    scope,
    slices,
    notices,
    // With no shared snapshot, a sweep must end before the changed rows are read.
    atOnce: scope === 'complete' || readers.shared ? width : 1,
    read: sliceReader(reading, readers, plan),
    async holds(receipt) {
      const now = plan.contents(receipt);
      if (!now) return false;
      const checksum = readers.use((session) => checksumOf(session, now.rows, now.fields, pace));
      return receipt.sourceChecksum === (await checksum.catch(orRestart));
    },
    mayRetry: (error) => !(error instanceof Restart) && pool.isTransient(error),
    close: () => readers.close(),
  };
}

function sliceReader({ pace, request }: Reading, readers: Readers, plan: ReadPlan): Extraction['read'] {
  // At a later moment, a checksum tells whether a slice is still the same, so that no row has left it or come in.
  const takesChecksum = plan.movable || request.contract.checksum;
  return (slice, emit) =>
    readers.use(async (session): Promise<SliceFacts> => {
      const { rows, fields } = plan.contents(slice) ?? {};
      if (!rows || !fields) throw new Error(`the slice ${slice.name} is not of this table`);
      const checksum = () => checksumOf(session, rows, fields, pace);
      const select = { ...rows.select(fields), changesOnly: plan.scope === 'changes' && !slice.keysOnly };
      const isDoubted = readers.mayMiss && request.contract.key.length > 0 && !select.changesOnly;
      const before = takesChecksum || isDoubted ? await checksum() : undefined;
      await session.stream(select, (batch) => emit(batch).then(() => pace(batch.rows)));
      const held = before !== undefined && (readers.steady || before === (await checksum()));
      const unconfirmed = isDoubted && !held;
      if (unconfirmed && !plan.notices.includes(CHANGED_MEANWHILE)) plan.notices.push(CHANGED_MEANWHILE);
      return {
        fields: fields.map(({ column }) => column.name),
        encoding: 'sql',
        positions: 'row',
        cursor: slice.keysOnly ? undefined : plan.cursor,
        sourceChecksum: held ? before : undefined,
        unconfirmed: unconfirmed || undefined,
      };
    });
}
