import { copyCsv } from '../data.js';
import { fileSuite } from '../file-suite.js';

export const TARGETS = [
  ['Parquet, first load', 'CSV, first load', 1.5],
  ['Parquet x10, first load', 'Parquet, first load'],
];

export const prepare = (bench) =>
  fileSuite(bench, { label: 'Parquet', rows: 1_000_000, convert: (from, to) => copyCsv(from, to, 'FORMAT parquet') });
