import { fileSuite } from '../file-suite.js';

export const TARGETS = [
  ['XML, first load', 'floor', 6],
  ['XML x10, first load', 'XML, first load'],
];

/** 232,000 orders are 100 MB. */
export const prepare = (bench) =>
  fileSuite(bench, { label: 'XML', rows: 232_000, specRef: { xpath: '/orders/order' } });
