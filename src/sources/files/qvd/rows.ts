import { setImmediate as nextTurn } from 'node:timers/promises';
import { stopIfAborted } from '../../../model/problem.ts';
import { type QvdField, type QvdHeader, symbolBytes } from './header.ts';
import type { QvdFile } from './qvd-file.ts';

export const NULL_PLACE = -1;
const CELLS_AT_ONCE = 32 * 1024;
/** The values of a group of rows are in memory together. */
const VALUE_BYTES_AT_ONCE = 4 * 1024 * 1024;

export interface RowGroup {
  /** How many rows come before it. */
  first: number;
  count: number;
  /** For each field asked for, the place of each row's symbol. Overwritten by the next group. */
  places: Int32Array[];
}

export async function* rowGroups(
  qvd: QvdFile,
  { rows, rowBytes, rowsStart, fields: all }: QvdHeader,
  fields: readonly QvdField[],
  signal?: AbortSignal,
): AsyncGenerator<RowGroup> {
  const valueBytes = all.reduce((sum, field) => sum + symbolBytes(field), 0);
  const fitting = Math.min(CELLS_AT_ONCE / Math.max(all.length, rowBytes / 8), VALUE_BYTES_AT_ONCE / valueBytes);
  const most = Math.min(rows, Math.ceil(fitting));
  const columns = fields.map((field) => ({ field, places: new Int32Array(most) }));
  for (let first = 0; first < rows; first += most) {
    const count = Math.min(most, rows - first);
    const bytes = qvd.read(rowsStart + first * rowBytes, count * rowBytes);
    for (const { field, places } of columns) {
      const stray = unpack(bytes, rowBytes, field, places.subarray(0, count));
      if (stray >= 0) throw qvd.damaged(`row ${first + stray + 1} refers to a value that ${field.name} does not have`);
    }
    yield { first, count, places: columns.map(({ places }) => places.subarray(0, count)) };
    await nextTurn();
    stopIfAborted(signal);
  }
}

/** A row is one little-endian number. Gives the first row whose place is past the symbols, or -1. */
function unpack(bytes: Buffer, rowBytes: number, field: QvdField, places: Int32Array): number {
  const { bitOffset, bitWidth, bias, symbols } = field;
  const shift = bitOffset & 7;
  const mask = 2 ** bitWidth - 1;
  for (let row = 0, at = bitOffset >> 3; row < places.length; row++, at += rowBytes) {
    let bits = 0;
    for (let taken = -shift, next = at; taken < bitWidth; taken += 8) {
      const byte = bytes[next++] ?? 0;
      bits |= taken < 0 ? byte >> shift : byte << taken;
    }
    const place = ((bits & mask) >>> 0) + bias;
    if (place >= symbols) return row;
    places[row] = place < 0 ? NULL_PLACE : place;
  }
  return -1;
}
