import { sampleRow } from '../grid/grid.ts';
import { looksLikeData } from '../grid/headings.ts';
import { filledColumns, isTyped, type SheetRow } from './workbook.ts';

const widthOf = (row: SheetRow) => filledColumns(row).length;

const kindOf = ({ cells, natives }: SheetRow, column: number) =>
  !natives[column] ? 'text' : /^\d{4}-/.test(cells[column] ?? '') ? 'date' : 'value';

/** `header_row`, where the types of a sheet's first cells settle what their text would leave open. */
export function evidentHeaderRow(sample: SheetRow[]): number | undefined {
  const index = sample.findIndex(({ natives }) => natives.includes(true));
  const [above, [row, next]] = [sample.slice(0, index), sample.slice(index)];
  if (!row || index < 0) return sample.length === 1 ? sample[0]?.line : undefined;
  if (above.some((other) => widthOf(other) * 2 > widthOf(row))) return namesOverValues(above, sample.slice(index));

  const filled = filledColumns(row);
  const natives = filled.filter((column) => row.natives[column]);
  const isOverNumbers = (column: number) => next && kindOf(row, column) === 'date' && kindOf(next, column) === 'value';
  if (natives.length > 1 && natives.every(isOverNumbers)) return row.line;
  const isLikeNext = filled.every((column) => !next || kindOf(row, column) === kindOf(next, column));
  const isData = row.hasError || looksLikeData(sampleRow(row));
  return index === 0 && natives.length === filled.length && isLikeNext && isData ? 0 : undefined;
}

/** The text right above the values, if it names all their columns, and each row above it leaves one of them out. */
function namesOverValues(above: SheetRow[], body: SheetRow[]): number | undefined {
  const last = above.at(-1);
  const used = [...new Set(body.flatMap(filledColumns))];
  const typed = used.filter((column) => isTyped(column, body));
  const names = ({ cells }: SheetRow, columns: number[]) =>
    columns.every((column) => /^\p{L}(?!\/a$)/iu.test(cells[column] ?? ''));
  const isOnlyOne = above.every((row) => row === last || !names(row, typed));
  return last && typed.length > 1 && names(last, used) && isOnlyOne ? last.line : undefined;
}
