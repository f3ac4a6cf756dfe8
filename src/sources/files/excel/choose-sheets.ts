import { abridged } from '../../../model/names.ts';
import { failure } from '../../../model/problem.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import { matcher } from '../folder.ts';
import type { DataFile } from '../format.ts';
import { isFilled } from '../grid/grid.ts';
import type { Sheet } from './workbook.ts';

/** Excel allows neither sign in a sheet's name, nor square brackets. */
const PATTERN = /[*?]|\[.+\]|\{.+,.+\}/;

const folded = (name: string) => name.normalize('NFC').trim().toLowerCase();

export async function isEmpty(sheet: Sheet): Promise<boolean> {
  for await (const rows of sheet.rows()) if (rows.some(({ cells }) => cells.some(isFilled))) return false;
  return true;
}

/** The sheets that `sheet` stands for. Only its name reaches a hidden one. */
export function sheetsNamed(wanted: SpecRef['sheet'], sheets: Sheet[]): Sheet[] {
  const visible = sheets.filter(({ hidden }) => !hidden);
  if (wanted === undefined) return visible;
  if (typeof wanted === 'number') return visible.slice(wanted - 1, wanted);
  const named =
    sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => folded(name) === folded(wanted));
  if (named || !PATTERN.test(wanted)) return named ? [named] : [];
  // A glob's `*` stops at a slash, and passes over a name that starts with a dot.
  const asFileName = (name: string) => `_${folded(name).replaceAll('/', '_')}`;
  const matches = matcher(asFileName(wanted));
  return visible.filter(({ name }) => matches(asFileName(name)));
}

export async function chooseSheets({ name: place, pins: { sheet: wanted } }: DataFile, sheets: Sheet[]) {
  const named = sheetsNamed(wanted, sheets);
  const filled: Sheet[] = [];
  for (const sheet of named) if (named.length === 1 || !(await isEmpty(sheet))) filled.push(sheet);
  const chosen = filled.length ? filled : named.slice(0, 1);
  const names =
    abridged(
      sheets.map(({ name, hidden }) => `"${name}"${hidden ? ' (hidden)' : ''}`),
      20,
    ) || 'none';
  const help = `set \`sheet\` in das.spec_ref to a name, a pattern, or a position from 1. The sheets: ${names}`;
  if (chosen.length === 0) {
    const what = typeof wanted === 'string' ? ` "${wanted}"` : wanted ? ` at position ${wanted}` : ' to read';
    throw failure('unreadable', `the workbook has no sheet${what}`, { place, help });
  }
  if (wanted === undefined && chosen.length > 1)
    throw failure('unreadable', 'the workbook has several sheets, and the contract names none', { place, help });
  return chosen;
}
