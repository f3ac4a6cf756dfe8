import { CR, type Dialect, LF } from '../../delimited/split-record.ts';
import type { Table } from './find-header.ts';
import { isValue, type SampleRow, sampleRows } from './sample-rows.ts';

/** Rows that people put in a table and that are not data, by the setting that says what to do with each. */
export const ASIDES = { units_row: 'a row of units', totals_row: 'a totals row', footnotes: 'a footnote' };

export interface Aside {
  kind: keyof typeof ASIDES;
  line: number;
  cells: string[];
}

export function skippedNotice({ kind, line }: Aside): string {
  return `line ${line} is ${ASIDES[kind]}, and is left out (${kind}: skip)`;
}

/** A footer is looked for in this much of a file's end. */
export const FOOTER_BYTES = 8192;

const UNIT =
  /^([[(].+[\])]|[^\d]{0,8}[\p{Sc}%‰°µ²³].{0,8}|[a-z]{1,4}\/[a-z]{1,3}[23]?|[kmc]?[gml][23]?|m?s|sec|min|h|hrs?|hours|days|years|t|lbs?|oz|ft|pcs|units|[kmg]?wh?|[hk]?pa|bar|ppm|deg[cf]?|eur|usd|gbp|chf|jpy)$/iu;
const TOTAL =
  /^((grand |sub[ -]?)?totals?|total général|totale|totalt|totaal|sum|summe|summa|suma|gesamt(summe|ergebnis)?|insgesamt|итого|всего|合计|合計|总计|總計|합계) ?(\(.*\))? ?:?$/iu;
const AMOUNT = /^\D{0,4}\d[\d.,'\s]*\D{0,4}$/;
const NOTE = /^(notes?|sources?|quelle) ?:/i;

/** A label such as Total, and then only amounts and their units. */
export function looksLikeTotals(cells: string[]): boolean {
  if (!TOTAL.test(cells.find(Boolean) ?? '')) return false;
  const others = cells.filter(Boolean).slice(1);
  return others.length > 0 && others.every((cell) => AMOUNT.test(cell) || UNIT.test(cell));
}

/** The row under the header, if it has no value, and a unit above a column of values; or only dashes. */
export function findUnits({ body: [first, ...rest] }: Table): SampleRow | undefined {
  const isAboveValues = (index: number) => {
    const below = rest.flatMap((row) => row.cells[index] || []);
    return below.filter(isValue).length * 2 > below.length;
  };
  const hasUnit = first?.cells.some((cell, index) => UNIT.test(cell) && !AMOUNT.test(cell) && isAboveValues(index));
  const isDashes = first && first.cells.length > 1 && first.cells.every((cell) => /^-*$/.test(cell));
  return isDashes || (hasUnit && !first?.cells.some(isValue)) ? first : undefined;
}

/**
 * The totals and notes that end a file, top first. `start` is where each begins in `tail`, which ends with a line
 * break, and whose own first line is never among them.
 */
export function findFooter(tail: Buffer, dialect: Dialect, width: number): (Omit<Aside, 'line'> & { start: number })[] {
  const footer: ReturnType<typeof findFooter> = [];
  for (let end = tail.length, start = end; end > tail.length - FOOTER_BYTES; end = start) {
    for (start = end - 1; start > 0 && tail[start - 1] !== LF && tail[start - 1] !== CR; ) start--;
    const line = tail.subarray(start, end);
    // An odd quote ends a value that began on an earlier line.
    if (start <= 0 || line.filter((byte) => byte === dialect.quote).length % 2 === 1) break;
    const [{ cells } = { cells: [] }] = sampleRows(line, true, dialect, 1);
    const [label, ...others] = cells.filter(Boolean);
    if (label === undefined) continue;
    if (looksLikeTotals(cells)) footer.unshift({ kind: 'totals_row', cells, start });
    else if (others.length > 0 || width === 1) break;
    else if (NOTE.test(label)) footer.unshift({ kind: 'footnotes', cells, start });
  }
  return footer;
}
