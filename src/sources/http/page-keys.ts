import type { Column } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import type { JsonPage } from '../records/json-page.ts';

/** What a page's records call each column's field, to judge by the first of them. */
export function fieldNames(page: JsonPage, columns: readonly Column[]): string[] {
  const first = page.count > 0 ? JSON.parse(page.record(0).toString()) : undefined;
  const matches = matchFields(columns, Object.keys(first ?? {}), false);
  return columns.map(({ fields }, index) => matches[index]?.[0] ?? fields[0]);
}

/** A hash of each distinct key on a page. Eight bytes a row keep the memory of a long read small. */
export function keysOf(page: JsonPage, key: readonly Column[]): Float64Array {
  const names = fieldNames(page, key);
  const hashes = new Float64Array(key.length ? page.count : 0);
  for (let index = 0; index < hashes.length; index++) {
    let text = '';
    for (const name of names) text += `${page.field(index, name) ?? ''}\0`;
    hashes[index] = hash53(text.length > names.length ? text : page.record(index).toString());
  }
  return union([hashes]);
}

function hash53(text: string): number {
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    high = Math.imul(high ^ unit, 0x85ebca6b);
    high ^= high >>> 15;
    low = Math.imul(low ^ unit, 0xc2b2ae35);
    low ^= low >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Sorted, with each hash once. */
export function union(lists: Iterable<Float64Array>): Float64Array {
  const parts = [...lists];
  const all = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
  let size = 0;
  for (const part of parts) {
    all.set(part, size);
    size += part.length;
  }
  size = 0;
  for (const hash of all.sort()) if (size === 0 || hash !== all[size - 1]) all[size++] = hash;
  return all.subarray(0, size);
}
