import { fileSuite } from '../file-suite.js';

export const TARGETS = [
  ['QVD, first load', 'CSV, first load', 1.5],
  ['QVD x10, first load', 'QVD, first load'],
];

export const prepare = (bench) => fileSuite(bench, { label: 'QVD', rows: 1_000_000 });
