import { counted } from '../../../model/names.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import type { DataFile } from '../format.ts';
import { describeGrid } from '../grid/describe-grid.ts';
import { isFilled } from '../grid/grid.ts';
import { isFalseDay } from './serial-date.ts';
import { sheetGrid } from './sheet-grid.ts';
import { isError, type Sheet, type SheetRow } from './workbook.ts';

export async function describeSheet(file: DataFile, sheet: Sheet, resource: string): Promise<ResourceFacts> {
  const grid = await sheetGrid({ ...file, pins: { footnotes: 'skip', ...file.pins } }, sheet);
  const errors = new Map<string, string>();
  const columns: { natives: number; texts: number; firstText?: string }[] = [];
  /** An error says nothing of its column's type. */
  const survey = (row: SheetRow) => {
    row.cells.forEach((cell, index) => {
      const column = (columns[index] ??= { natives: 0, texts: 0 });
      if (isError(row, index)) {
        errors.set(grid.address(row.line, index), cell ?? '');
        row.cells[index] = undefined;
      } else if (row.natives[index]) column.natives++;
      else if (isFilled(cell) && column.texts++ === 0) column.firstText = grid.address(row.line, index);
      // No date column could hold it.
      if (cell && isFalseDay(cell)) row.natives[index] = false;
    });
    if (row.hasError && !row.cells.some(isFilled)) row.fault = 'it holds only errors';
  };

  const facts = await describeGrid(grid, resource, true, survey);
  const hasNoHeader = grid.pins.header_row === 0;
  const [[address, error] = []] = errors;
  const notices = [
    hasNoHeader && 'its first row holds only values, so it is read as having no header (header_row: 0)',
    ...(facts.notices ?? []),
    ...grid.state.notices(),
    address &&
      `${counted(errors.size, 'error cell')} will stop an ingest, unless das.null_values lists the error: ${address} is ${error}`,
    ...facts.fields.map(({ name, type }, index) => {
      const { natives = 0, texts = 0, firstText } = columns[index] ?? {};
      const isSpoilt = type.kind === 'text' && firstText && natives > texts;
      return isSpoilt && `${name}: kept as text, because text stands among its numbers or dates, first in ${firstText}`;
    }),
  ];
  return grid.merged.withProposal({
    ...facts,
    specRef: {
      ...facts.specRef,
      ...(hasNoHeader && { header_row: 0 }),
      ...(grid.state.notes.length > 0 && { footnotes: 'skip' }),
    },
    notices: notices.flatMap((notice) => notice || []),
  });
}
