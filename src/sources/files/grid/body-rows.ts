import { type GridRow, isFilled, type Table } from './grid.ts';

/** The rows under the header, less blank ones, and the header itself where a new page or a joined file repeats it. */
export async function* bodyRows<Row extends GridRow>(
  batches: AsyncIterable<Row[]> | Iterable<Row[]>,
  { header }: Table,
): AsyncGenerator<Row[]> {
  const isHeader = ({ cells }: Row) =>
    header.span > 1 &&
    header.cells.every((name, index) => name === (cells[index]?.trim() ?? '')) &&
    !cells.slice(header.span).some(isFilled);
  for await (const rows of batches) {
    yield rows.filter((row) => row.line > header.line && (row.cells.some(isFilled) ? !isHeader(row) : row.fault));
  }
}
