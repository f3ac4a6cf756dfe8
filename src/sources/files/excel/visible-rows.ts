import { failure } from '../../../model/problem.ts';
import { type Area, MAX_COLUMNS, parseArea } from './area.ts';
import { mergeFiller } from './merges.ts';
import type { Sheet, SheetRow } from './workbook.ts';

const WHOLE_SHEET: Area = { top: 1, bottom: Number.POSITIVE_INFINITY, left: 0, right: MAX_COLUMNS - 1 };

export function rangeOf(text: string | undefined, place: string): Area {
  const area = text === undefined ? WHOLE_SHEET : parseArea(text);
  if (area) return area;
  const help = 'in das.spec_ref, write it as A5:F15; or as A5:F, to read down to the last row';
  throw failure('badContract', `the range ${text} cannot be read`, { place, help });
}

/** Keeps the columns from `left` to `right`, which then count from 0. */
function cut(row: SheetRow, left: number, right: number): void {
  if (left === 0 && row.cells.length <= right + 1) return;
  row.cells = row.cells.slice(left, right + 1);
  row.natives = row.natives.slice(left, right + 1);
}

export interface Watchers {
  onProgress?(share: number): void;
  /** Hears of the row right under the range, if that has values in the range's columns. */
  onBeyond?(line: number): void;
}

/** A sheet's rows as a person sees them, merged cells filled in, and cut to a range. */
export async function* visibleRows(sheet: Sheet, merges: Area[], range: Area, watchers: Watchers = {}) {
  const fill = mergeFiller(merges);
  for await (const rows of sheet.rows(watchers.onProgress)) {
    for (const row of rows) {
      fill(row);
      cut(row, range.left, range.right);
      if (row.line === range.bottom + 1 && row.natives.includes(true)) watchers.onBeyond?.(row.line);
    }
    yield rows.filter(({ line }) => line >= range.top && line <= range.bottom);
    if ((rows.at(-1)?.line ?? 0) > range.bottom) return;
  }
}
