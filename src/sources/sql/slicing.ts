import type { Slicing } from '../../model/contract.ts';
import { failure } from '../../model/problem.ts';
import type { SqlColumn } from './engine.ts';
import type { Table } from './table.ts';

/** About what a dropped connection or a kill may cost. */
const SLICE_ROWS = 250_000;
const SLICE_BYTES = 128 * 2 ** 20;
/** A key is a small part of its row. */
const SWEEP_ROWS = 2_000_000;
const USUAL_MOST_SLICES = 200;
export const MOST_SLICES = 1000;

/** How a table is cut. It is decided from the catalog and the contract, and no row is read for it. */
export interface Cutting {
  by: SqlColumn[];
  rows: number;
  every?: Slicing['every'];
  /** Whether a row can move to another slice, as it can unless the table is cut by its key. */
  movable: boolean;
}

/** Undefined where the table is read in one piece. A sweep is cut by key or not at all. */
export function chooseCutting(table: Table, purpose: 'rows' | 'keys'): Cutting | undefined {
  const { contract, shape } = table;
  if (contract.slices === 'off') return undefined;
  const key = contract.key.flatMap((column) => (column.path.length ? [] : (table.find(column) ?? [])));
  const isMovable = (by: SqlColumn[]) => by.some((column) => !key.includes(column));
  const { column, rows: asked, every } = contract.slices ?? {};
  const named = column && [ordered(table.require(column, 'das.slices'), column.place)];
  const byName = named && (purpose === 'rows' || !isMovable(named));
  const by = byName ? named : indexedColumns(table, key);
  if (by.length === 0 || (purpose === 'keys' && isMovable(by))) return undefined;

  const { rows: total = 0, bytes = 0 } = shape;
  const usual =
    purpose === 'keys' ? SWEEP_ROWS : Math.min(SLICE_ROWS, bytes ? (SLICE_BYTES * total) / bytes : Infinity);
  const rows = Math.ceil(
    asked ? Math.max(asked, total / MOST_SLICES) : Math.max(usual || SLICE_ROWS, total / USUAL_MOST_SLICES),
  );
  if (!asked && !byName && total < 1.5 * rows) return undefined;
  return { by, rows, every: byName ? every : undefined, movable: isMovable(by) };
}

function ordered(column: SqlColumn, place: string): SqlColumn {
  if (column.order) return column;
  throw failure(
    'badContract',
    `${column.name} is ${column.declared} in the source, and a table cannot be cut by that`,
    {
      place,
      help: 'name a number, a date, a timestamp or a text in das.slices',
    },
  );
}

/** Without an index, each slice would scan the whole table. Bounds are stored, so hidden fields cannot serve. */
function indexedColumns({ shape, fields }: Table, key: SqlColumn[]): SqlColumn[] {
  const usable = fields.filter(({ column, fate }) => fate === 'keep' && column.order).map(({ column }) => column);
  const primary: SqlColumn[] = [];
  for (const name of shape.key) {
    const column = usable.find((other) => other.name === name);
    if (!column) break;
    primary.push(column);
  }
  const indexed = usable.filter((column) => column.indexed).map((column) => [column]);
  const isKey = (by: SqlColumn[]) => by.every((column) => key.includes(column));
  const isDated = (by: SqlColumn[]) => ['date', 'timestamp', 'instant'].includes(by[0]?.order ?? '');
  const candidates = [primary, ...indexed].filter((by) => by.length > 0);
  return candidates.find(isKey) ?? (primary.length ? primary : (candidates.find(isDated) ?? candidates[0] ?? []));
}
