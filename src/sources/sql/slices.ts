import { fingerprint } from '../../model/fingerprint.ts';
import type { Slice } from '../../model/load.ts';
import type { ReadRequest } from '../../model/source.ts';
import { findCuts } from './cuts.ts';
import type { Session } from './engine.ts';
import { type Range, rangesBetween } from './ranges.ts';
import type { Rows } from './rows.ts';
import type { Cutting } from './slicing.ts';
import type { Table } from './table.ts';

/** What a later run needs to read a slice of the same load. */
export interface Bounds extends Range {
  by: string[];
  /** A fingerprint of what the load was planned for. */
  basis: string;
  /** From when the load began. Slices read later hold newer rows, and earlier ones lack them. */
  watermark?: string;
}

export const boundsOf = ({ bounds }: Slice) => bounds as Bounds | undefined;

/** A load is not resumed if a column has come, gone or changed its type, or the contract cuts it otherwise. */
export function basisOf({ contract, fields }: Table, { watermark }: ReadRequest, cutting?: Cutting): string {
  const { rows, every } = typeof contract.slices === 'object' ? contract.slices : {};
  return fingerprint({
    fields: fields.map(({ column }) => [column.name, column.declared, column.order]),
    cut: [cutting?.by.map(({ name }) => name), cutting?.movable, rows, every],
    reads: [watermark, contract.cursor?.lookback, contract.deletes, contract.checksum],
  });
}

/** Only a primary key is taken at its word: a view or a foreign table can break its own NOT NULL. */
export function mayBeNull({ shape }: Table, { by }: Cutting): boolean {
  return !by.every(({ name, required }) => required && shape.key.includes(name));
}

export async function rangesOf(session: Session, table: Table, rows: Rows, cutting?: Cutting): Promise<Range[]> {
  if (!cutting) return [{}];
  return rangesBetween(await findCuts(session, rows, cutting, table.shape.rows), mayBeNull(table, cutting));
}

/**
 * The keys of a sweep come before the changed rows. Read at a later moment, they would list new rows that the cursor
 * seems to have missed.
 */
export function slicesOf(ranges: Range[], reads: 'all' | 'changes' | 'sweep', common: Bounds): Slice[] {
  const isCut = ranges.length > 1;
  const numbered = (name: string) =>
    ranges.map((range, index) =>
      isCut ? { name: `${name}-${index + 1}`, bounds: { ...common, ...range } } : { name },
    );
  if (reads !== 'sweep') return numbered('rows');
  return [
    ...numbered('keys').map((slice) => ({ ...slice, keysOnly: true })),
    { name: 'rows', ...(isCut && { bounds: common }) },
  ];
}

export function uncutNotice({ by }: Cutting): string {
  const names = by.map(({ name }) => name).join(', ');
  return `it is read in one piece: the source gives no snapshot, and ${names} is not in the key, so a row could move between slices`;
}
