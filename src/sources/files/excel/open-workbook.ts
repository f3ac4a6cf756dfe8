import { open } from 'node:fs/promises';
import { failure } from '../../../model/problem.ts';
import type { DataFile } from '../format.ts';
import type { Workbook } from './workbook.ts';

const ZIP = /^PK/;
/** A compound file, or the bare records of Excel 2 to 4. */
const BINARY = /^(d0cf11e0a1b11ae1|090[0248]..00)/;

/** Exports are often misnamed, so the first bytes choose the reader, and not the extension. */
export async function withWorkbook<Result>(file: DataFile, use: (workbook: Workbook) => Promise<Result>) {
  const handle = await open(file.path);
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(512)).finally(() => handle.close());
  const start = buffer.subarray(0, bytesRead);
  let workbook: Workbook;
  if (ZIP.test(start.toString('latin1'))) workbook = await (await import('./xlsx.ts')).openXlsx(file);
  else if (BINARY.test(start.toString('hex'))) workbook = await (await import('./xls.ts')).openXls(file);
  else throw notAWorkbook(file.name, start.toString('latin1').replaceAll('\0', ''));
  try {
    return await use(workbook);
  } finally {
    workbook.close();
  }
}

function notAWorkbook(place: string, start: string) {
  const refuse = (what: string, help: string) => failure('unreadable', `this is no workbook: ${what}`, { place, help });
  if (start === '') return refuse('the file is empty', 'export it again');
  if (start.startsWith('%PDF')) return refuse('it is a PDF file', 'rename it to .pdf');
  if (/^(\W{0,8}<|MIME-Version)/.test(start))
    return refuse("it is HTML or XML under a workbook's name", 'open it in Excel, and save it as .xlsx');
  return refuse("it may be text under a workbook's name", 'if it is CSV or has tabs between values, rename it to .csv');
}
