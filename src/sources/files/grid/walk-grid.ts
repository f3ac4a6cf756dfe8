import { type Aside, Asides, skippedNotices } from './asides.ts';
import { bodyRows } from './body-rows.ts';
import { findHeader } from './find-header.ts';
import { evened, type Grid, type GridRow, isFilled, SAMPLE_ROWS, type SampleRow, sampleRow } from './grid.ts';
import { nameFields } from './name-fields.ts';

export interface Walked {
  fields: string[];
  headerLine: number;
  skipped: Aside[];
  notices: string[];
}

/** Hands on a grid's records. `begin` hears the names of their fields, and gives what takes each batch. */
export async function walkGrid<Row extends GridRow>(
  grid: Grid<Row>,
  begin: (fields: string[]) => (rows: Row[]) => void | Promise<void>,
): Promise<Walked> {
  const batches = (async function* () {
    yield* grid.rows();
  })();
  try {
    const first: Row[][] = [];
    const sample: SampleRow[] = [];
    while (!grid.table && sample.length < SAMPLE_ROWS) {
      const { done, value: rows } = await batches.next();
      if (done) break;
      first.push(rows);
      for (const row of rows) {
        const isWanted = sample.length < SAMPLE_ROWS && row.line >= (grid.pins.header_row ?? 0);
        if (isWanted && row.cells.some(isFilled)) sample.push(sampleRow(row));
      }
    }
    const table = grid.table ?? findHeader([evened(sample)], grid);
    const { fields } = nameFields(table);
    const asides = new Asides(grid, table, fields.length);
    const visit = begin(fields);
    for (const part of [first, batches]) {
      for await (const rows of bodyRows(part, table)) {
        if (rows.some((row) => asides.needsAudit(row))) await asides.audit();
        await visit(rows.filter(({ line }) => !asides.leavesOut(line)).map((row) => fitted(row, fields.length)));
      }
    }
    const { skipped } = asides;
    return { fields, headerLine: table.header.line, skipped, notices: skippedNotices(skipped) };
  } finally {
    await batches.return(undefined);
  }
}

function fitted<Row extends GridRow>(row: Row, width: number): Row {
  if (row.fault || row.cells.length <= width || !row.cells.slice(width).some(isFilled)) return row;
  return { ...row, fault: `the row has a value to the right of the header's ${width} fields` };
}
