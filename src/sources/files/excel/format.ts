import { failure } from '../../../model/problem.ts';
import type { FileFormat, FileTable } from '../format.ts';
import { GridLanding } from '../grid/land-grids.ts';
import { chooseSheets, isEmpty, sheetsNamed } from './choose-sheets.ts';
import { withWorkbook } from './open-workbook.ts';
import { sheetGrid } from './sheet-grid.ts';

/** More rows than a sheet can have, and round, so that a position still shows its row. */
const POSITIONS_PER_SHEET = 10_000_000;

export const format: FileFormat = {
  tables: (file, { onSkipped }) =>
    withWorkbook(file, async ({ sheets }) => {
      const tables: FileTable[] = [];
      for (const [index, sheet] of sheets.entries()) {
        const { name, hidden } = sheet;
        // One damaged sheet does not stop the others; describing it tells what is wrong.
        if (await isEmpty(sheet).catch(() => false)) continue;
        if (hidden) {
          onSkipped?.(`${file.name}[${name}]`, 'the sheet is hidden; a contract that names it in `sheet` reads it');
          continue;
        }
        const describe: FileTable['describe'] = async (resource) => {
          const { describeSheet } = await import('./describe-sheet.ts');
          return withWorkbook(file, (reopened) => describeSheet(file, reopened.sheets[index] ?? sheet, resource));
        };
        const isReadBy: FileTable['isReadBy'] = (pins) => sheetsNamed(pins.sheet, sheets).includes(sheet);
        tables.push({ name, pins: { sheet: name }, isReadBy, describe });
      }
      if (tables.length > 0) return tables;
      throw failure('unreadable', 'the workbook has no visible sheet with a value in it', { place: file.name });
    }),

  read: (file, emit) =>
    withWorkbook(file, async ({ sheets }) => {
      const chosen = await chooseSheets(file, sheets);
      const landing = new GridLanding(file, emit);
      const sections = chosen.map(({ name }, index) => ({ name, offset: index * POSITIONS_PER_SHEET }));
      const notices: string[] = [];
      for (const [index, sheet] of chosen.entries()) {
        const grid = await sheetGrid(file, sheet, file.columns);
        const leftOut = await landing.add({
          grid,
          offset: index * POSITIONS_PER_SHEET,
          context: file.contextOf(sheet.name),
          progress: () => (index + grid.state.progress) / chosen.length,
        });
        const prefix = chosen.length > 1 ? `in ${sheet.name}, ` : '';
        notices.push(...[...leftOut, ...grid.state.notices()].map((notice) => prefix + notice));
      }
      return { fields: landing.fields, encoding: 'text', positions: 'line', typedCells: true, sections, notices };
    }),
};
