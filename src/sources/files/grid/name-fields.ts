import { mostCommon, type Table } from './grid.ts';

/** A distinct name for each field, and how many empty cells trailing separators leave after the last. */
export function nameFields({ header, body }: Table): { fields: string[]; padding: number } {
  const { cells } = header;
  // An unnamed last column is real if most rows fill it. If few do, those rows have a stray delimiter.
  const width = Math.max(header.span, Math.min(cells.length, mostCommon(body.map((row) => row.span))));
  const trailing = body.length > 0 && body.every((row) => row.cells.length > width && row.cells.at(-1) === '');
  const padded = Math.max(cells.length, trailing ? Math.min(...body.map((row) => row.cells.length)) : 0);

  const taken = new Set(cells);
  const times = new Map<string, number>();
  const fields = cells.slice(0, width).map((cell, index) => {
    const time = (times.get(cell) ?? 0) + 1;
    times.set(cell, time);
    if (cell && time === 1) return cell;
    let field = cell ? `${cell}_${time}` : `column_${index + 1}`;
    while (taken.has(field)) field += '_';
    taken.add(field);
    return field;
  });
  return { fields, padding: padded - width };
}
