import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import ExcelJS from 'exceljs';
import { TYPES } from '../data.js';

export const TARGETS = [
  ['Excel, first load', 'floor', 2],
  ['Excel x10, first load', 'Excel, first load', 11],
];

const FORMATS = { date: 'yyyy-mm-dd', timestamp: 'yyyy-mm-dd hh:mm:ss' };

/** The orders as Excel saves them: shared strings, and true numbers and dates. */
async function workbook(bench, rows) {
  const filename = join(bench.folder, `orders-${rows}.xlsx`);
  if (existsSync(filename)) return filename;
  const book = new ExcelJS.stream.xlsx.WorkbookWriter({ filename, useSharedStrings: true, useStyles: true });
  const sheet = book.addWorksheet('Orders');
  sheet.columns = Object.entries(TYPES).map(([header, type]) => ({ header, style: { numFmt: FORMATS[type] } }));
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const orders = await connection.stream('SELECT * REPLACE (id::INTEGER AS id) FROM read_csv($1)', [
    await bench.csv(rows),
  ]);
  for await (const batch of orders.yieldRowsJs()) {
    for (const row of batch)
      sheet.addRow(row.map((value) => (typeof value === 'bigint' ? Number(value) : value))).commit();
  }
  connection.closeSync();
  instance.closeSync();
  await book.commit();
  return filename;
}

export async function prepare(bench) {
  const firstLoad = async (label, rows) => {
    bench.newWorkspace('./data');
    bench.place(await workbook(bench, rows), 'orders.xlsx');
    bench.ingest(`${label}, first load`, { new: rows });
  };
  return {
    round: () => firstLoad('Excel', bench.scaled(100_000)),
    large: () => firstLoad('Excel x10', bench.scaled(1_000_000)),
  };
}
