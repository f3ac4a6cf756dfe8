import { expect, test } from 'vitest';
import { lowered } from '../src/sources/sql/cursor.ts';

test.for([
  ['integer', '9007199254740993', 100, '9007199254740893'],
  ['decimal', '12.75', 0, '12.75'],
  ['decimal', '-0.5', 1, '-2'],
  ['decimal', '1E+40', 1, undefined],
  ['date', '2024-03-01', 86_400, '2024-02-29'],
  ['date', '2024-03-01', 60, '2024-02-29'],
  ['timestamp', '2026-01-01 00:30:00.1234567', 7200, '2025-12-31 22:30:00.1234567'],
  ['instant', '2026-10-25 02:30:00+01', 7200, '2026-10-25 00:30:00+01:00'],
  ['timestamp', '0001-01-01 00:00:00', 1, undefined],
  ['date', '0044-03-15 BC', 1, undefined],
])('the %s %s less %i is read from %s', ([order, value, lookback, bound]) => {
  expect(lowered({ order }, value, lookback)).toBe(bound);
});
