import { placeOf, type Section } from '../../../model/cells.ts';
import type { Column } from '../../../model/contract.ts';
import { matchFields } from '../../../model/fields.ts';
import { counted } from '../../../model/names.ts';
import { failure } from '../../../model/problem.ts';
import type { DataFile, FileFormat } from '../format.ts';
import { describeGrid } from '../grid/describe-grid.ts';
import type { Grid } from '../grid/grid.ts';
import { GridLanding } from '../grid/land-grids.ts';
import { MergedNumbers } from '../grid/merged-numbers.ts';
import { findTables, type PdfTable } from './tables.ts';
import { headingsOf } from './whole-rows.ts';

export const format: FileFormat = {
  async tables(file) {
    const tables = await requireTables(file);
    return tables.map((table, index) => ({
      name: `table_${index + 1}`,
      pins: tables.length > 1 ? { pdf_table: index + 1 } : {},
      describe: async (resource) => {
        const { grid, merged } = gridOf(file, table);
        return merged.withProposal(await describeGrid(grid, resource));
      },
    }));
  },

  async read(file, emit) {
    const tables = await requireTables(file);
    const { grid, sections } = gridOf(file, choose(file, tables, file.columns), file.columns);
    const landing = new GridLanding(file, emit);
    const notices = await landing.add({ grid, offset: 0, context: file.contextOf() });
    if (tables.length > 1 && !file.pins.pdf_table)
      notices.push(`the PDF has ${counted(tables.length - 1, 'other table')}, which this contract does not read`);
    return { fields: landing.fields, encoding: 'text', positions: 'line', sections, notices };
  },
};

async function requireTables(file: DataFile): Promise<PdfTable[]> {
  const tables = await findTables(file);
  if (tables.length > 0) return tables;
  throw failure('unreadable', 'the PDF has no table: no header stands over rows in columns', {
    place: file.name,
    help: 'ask for the data as CSV or Excel',
  });
}

/** Without `pdf_table`, the one whose header names the most of the contract's columns. */
function choose({ name: place, pins }: DataFile, tables: PdfTable[], columns: readonly Column[]): PdfTable {
  const scores = tables.map((table) => matchFields(columns, table.headings(), true).flat().length);
  const best = tables.filter((_, index) => scores[index] === Math.max(...scores));
  const [table, rival] = pins.pdf_table ? tables.slice(pins.pdf_table - 1, pins.pdf_table) : best;
  if (table && !rival) return table;
  const message = rival
    ? 'several tables could be the one that the contract means'
    : `there is no table ${pins.pdf_table}`;
  const pages = tables.map(({ firstPage }, index) => `${index + 1} (from page ${firstPage})`).join(', ');
  throw failure('unreadable', message, { place, help: `in das.spec_ref, set \`pdf_table\` to one of ${pages}` });
}

/** The header is line 1, and the rows count on from it. Errors count them on each page. */
function gridOf({ name, pins }: DataFile, table: PdfTable, columns?: readonly Column[]) {
  const { names, rows } = table.read();
  const sections: Section[] = rows.flatMap(({ line: { page } }, index) =>
    page === rows[index - 1]?.line.page ? [] : { name: `page ${page}`, offset: index + 1 },
  );
  const terms = {
    place: (line?: number) => (line ? placeOf(name, line, sections) : name),
    pins: { ...pins, header_row: 1 },
    columns,
  };
  const merged = new MergedNumbers(names, terms);
  const body = rows.map(({ cells, carried }, index) => {
    const line = index + 2;
    return {
      line,
      cells: cells.map((cell, at) => (!carried.includes(at) || merged.repeats(cell, at, line) ? cell : '')),
    };
  });
  const grid: Grid = {
    ...terms,
    headings: headingsOf(rows).map((index) => index + 2),
    rows: () => [[{ cells: names, line: 1 }, ...body]],
  };
  return { grid, sections, merged };
}
