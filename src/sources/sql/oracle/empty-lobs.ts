import { identifier } from '../../../model/sql.ts';
import type { TypedColumn } from '../paged/column.ts';
import type { PagesOf } from '../paged/session.ts';

const EMPTY: Record<string, string> = { CLOB: '', NCLOB: '', BLOB: '\\x' };

/** Fetched with its row, an empty LOB looks like NULL. One more field tells them apart, with a digit for each LOB. */
export const withEmptyLobs: PagesOf<TypedColumn> = async function* ({ sql, fields, from, where }, pages) {
  const lobs = fields.flatMap(({ column: { name, base } }, index) => {
    const empty = EMPTY[base];
    return empty === undefined ? [] : { name, index, empty };
  });
  if (lobs.length === 0) return yield* pages(sql);
  const digits = lobs.map(({ name }) => `CASE WHEN ${identifier(name)} IS NULL THEN '0' ELSE '1' END`);
  const rest = ` FROM ${from}${where}`;
  for await (const page of pages(`${sql.slice(0, -rest.length)}, ${digits.join(' || ')}${rest}`)) {
    for (const row of page) {
      const [present] = row.splice(fields.length);
      for (const [at, { index, empty }] of lobs.entries()) if (present?.[at] === '1') row[index] ??= empty;
    }
    yield page;
  }
};
