import { type Collection, Decimal128, type Document } from 'mongodb';
import { isDated } from '../../model/column-type.ts';
import type { Cursor } from '../../model/contract.ts';
import { TYPED } from './describe.ts';

/** Documents at or after a cursor value, less the lookback; and those where it is missing or of another type. */
export function since({ column }: Cursor, value: string, lookback: number): Document {
  const bound = isDated(column.type)
    ? new Date(instantOf(value) - lookback * 1000)
    : Decimal128.fromString(lessBy(value, lookback));
  return { [column.fields[0]]: { $not: { $lt: bound } } };
}

/** MongoDB's dates are UTC, so a time with no offset is too. */
function instantOf(text: string): number {
  const iso = text.replace(' ', 'T').replace(/(:\d\d(?:\.\d+)?[+-]\d\d)$/, '$1:00');
  return Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
}

function lessBy(number: string, lookback: number): string {
  const [whole = '0', fraction] = number.split('.');
  return lookback === 0 ? number : String(BigInt(whole) - BigInt(lookback) - (fraction ? 1n : 0n));
}

/** The highest cursor value that is not in the server's future. */
export async function highest(
  collection: Collection,
  { column }: Cursor,
  conditions: Document[],
): Promise<string | undefined> {
  const [field] = column.fields;
  const dated = isDated(column.type);
  const ceiling = dated ? (await collection.db.command({ hello: 1 })).localTime : Number.MAX_VALUE;
  const found = await collection.findOne(
    { $and: [...conditions, { [field]: { $lte: ceiling } }] },
    { ...TYPED, sort: { [field]: -1 }, projection: { [field]: 1 } },
  );
  const value = found?.[field];
  const text = dated ? value instanceof Date && value.toJSON() : value?.toString();
  return (dated ? /^\d{4}-/ : /^-?\d+(\.\d+)?$/).test(text || '') ? text : undefined;
}
