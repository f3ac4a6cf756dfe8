import type { Slice } from '../../model/load.ts';
import type { ReadRequest } from '../../model/source.ts';
import { condition } from '../../model/sql.ts';
import { asCursor, lowered, since, watermarkOf } from './cursor.ts';
import type { Field, Session } from './engine.ts';
import { within } from './ranges.ts';
import type { Rows } from './rows.ts';
import { basisOf, boundsOf, rangesOf, slicesOf, uncutNotice } from './slices.ts';
import { chooseCutting } from './slicing.ts';
import type { Table } from './table.ts';

/** One read of a table. */
export interface ReadPlan {
  scope: 'complete' | 'changes';
  slices: Slice[];
  notices: string[];
  /** Whether a row can move from one of the slices to another. */
  movable: boolean;
  cursor?: { from?: string; watermark?: string };
  /** Undefined for a slice of an earlier load that was cut by a column which is gone. */
  contents(slice: Slice): { rows: Rows; fields: Field[] } | undefined;
}

/** What a request reads of a table, and how that is cut. */
export function approach(table: Table, { contract, watermark }: ReadRequest) {
  if (!contract.cursor || watermark === undefined)
    return { reads: 'all', cutting: chooseCutting(table, 'rows') } as const;
  if (contract.deletes === 'ignore') return { reads: 'changes', cutting: undefined } as const;
  return { reads: 'sweep', cutting: chooseCutting(table, 'keys') } as const;
}

/** `steady` tells whether the session is in a snapshot. */
export async function planRead(
  session: Session,
  steady: boolean,
  table: Table,
  whole: Rows,
  request: ReadRequest,
): Promise<ReadPlan> {
  const { contract, watermark: from, unfinished = [] } = request;
  const { reads, cutting: wanted } = approach(table, request);
  const cutting = wanted?.movable && !steady ? undefined : wanted;

  const cursor = contract.cursor && { ...contract.cursor, column: asCursor(table.require(contract.cursor.column)) };
  const key = reads === 'sweep' ? contract.key.map((column) => table.require(column)) : [];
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

  return {
    scope: reads === 'all' ? 'complete' : 'changes',
    slices,
    notices: wanted && !cutting ? [uncutNotice(wanted)] : [],
    movable: slices.length > 1 && cutting?.movable === true,
    cursor: cursor && { from, watermark },
    contents(slice) {
      const { by: names = [], ...range } = boundsOf(slice) ?? {};
      const by = names.flatMap((name) => table.shape.columns.filter((column) => column.name === name));
      if (by.length !== names.length) return undefined;
      return {
        rows: within(slice.keysOnly ? inScope : changed, by, range),
        fields: slice.keysOnly ? table.fields.filter(({ column }) => key.includes(column)) : table.fields,
      };
    },
  };
}
