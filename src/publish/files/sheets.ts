import { statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isExact } from '../../model/column-type.ts';
import { optionalDriver } from '../../model/driver.ts';
import type { Outgoing, PublishContext } from '../../model/publisher.ts';
import { openXlsx } from '../../sources/files/excel/xlsx.ts';
import { relationOf, type Spelled, spelledRows, withoutExponent } from '../spelled-rows.ts';
import { cellOf, escaped, numberFormat, spell } from './cells.ts';

export interface Sheet {
  table: Outgoing;
  /** A relation. */
  rows: string;
}

export const loadWriter = () => optionalDriver('exceljs@4', () => import('exceljs'), 'a workbook');

export async function writeWorkbook(context: PublishContext, filename: string, sheets: Sheet[]): Promise<void> {
  const { stream } = await loadWriter();
  const workbook = new stream.xlsx.WorkbookWriter({ filename, useStyles: true, useSharedStrings: true });
  workbook.creator = workbook.lastModifiedBy = 'das';
  for (const { table, rows } of sheets) {
    const { columns } = table;
    const sheet = workbook.addWorksheet(table.name, { views: [{ state: 'frozen', ySplit: 1 }] });
    sheet.columns = columns.map(({ name, type }) => ({
      width: Math.min(
        60,
        Math.max(name.length + 2, type.kind === 'text' || type.kind.startsWith('timestamp') ? 20 : 14),
      ),
      style: { numFmt: numberFormat(type) },
    }));
    const header = sheet.addRow(columns.map(({ name }) => escaped(name)));
    header.font = { bold: true };
    header.commit();
    for await (const batch of spelledRows(context, columns, rows, spell)) {
      for (const row of batch)
        sheet.addRow(columns.map(({ type }, index) => cellOf(row[index] as string | null, type))).commit();
      await nextTurn();
    }
    sheet.commit();
  }
  await workbook.commit();
}

/** Reads a sheet with das's own reader. Rows with no value leave no trace at its end, so `count` says how many there are. */
export function readSheet(
  context: PublishContext,
  path: string,
  { name, columns }: Outgoing,
  count: number,
): Promise<string> {
  const blanks = (many: number) => Array.from({ length: Math.max(0, many) }, (): Spelled[] => []);
  async function* batches() {
    const workbook = await openXlsx({ path, name, size: statSync(path).size, pins: {} }, { isExact: true });
    let seen = 0;
    try {
      for await (const batch of workbook.sheets.find((sheet) => sheet.name === name)?.rows() ?? []) {
        const rows = batch.filter(({ line }) => line > 1);
        seen += rows.length;
        yield rows.map(({ cells }) =>
          columns.map(({ type }, index) =>
            isExact(type) && cells[index] ? withoutExponent(cells[index]) : (cells[index] ?? null),
          ),
        );
      }
      yield blanks(count - seen);
    } finally {
      workbook.close();
    }
  }
  return relationOf(context, columns, batches());
}
