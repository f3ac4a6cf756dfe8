import { failure } from '../../../model/problem.ts';
import { followsGap, type Grid, type GridRow, isValue, trimmedCells } from './grid.ts';
import { WORDS } from './wording.ts';

/**
 * Gives a function to call on each record at bootstrap. Another table of the same width would turn the columns into
 * text, and then load as rows. Its header follows a gap, has no value, and has a word where the table has values.
 */
export function secondTableGuard({ place }: Pick<Grid, 'place'>): (row: GridRow) => void {
  let first: GridRow | undefined;
  let last: GridRow | undefined;
  let header: number | undefined;
  return (row) => {
    if (header) {
      throw failure('unreadable', 'this row looks like the header of another table', {
        place: place(header),
        help: 'give each table a file of its own; if the row is data, write the contract by hand',
      });
    }
    if (first && last && followsGap(row, last)) {
      const [cells, above] = [trimmedCells(row.cells), [first, last].map((other) => trimmedCells(other.cells))];
      const namesValues = (cell: string, at: number) =>
        WORDS.test(cell) && above.every((own) => isValue(own[at] ?? ''));
      if (cells.every((cell) => cell && !isValue(cell)) && cells.length > 1 && cells.some(namesValues))
        header = row.line;
    }
    first ??= row;
    last = row;
  };
}
