import { isDated, isNumeric, typeName } from '../model/column-type.ts';
import type { Column, Cursor } from '../model/contract.ts';
import type { DasProperties } from './custom-properties.ts';
import { isComparable } from './read-limits.ts';

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const DEFAULT_LOOKBACK = { timestamp: '2h', date: '1d', number: '100' };

export function readCursor(das: DasProperties, column: Column | undefined, hasKey: boolean): Cursor | undefined {
  if (!column) {
    for (const name of ['das.initial', 'das.lookback']) {
      if (das.get(name) !== undefined && !das.get('das.cursor')) das.report(name, `${name} needs das.cursor`);
    }
    return undefined;
  }
  const { name, type } = column;
  if (!hasKey)
    das.report('das.cursor', 'das.cursor needs a key', 'set primaryKey: true on the columns that identify a row');
  if (column.path.length > 0 || !(isDated(type) || isNumeric(type))) {
    das.report('das.cursor', `${name} cannot be a cursor`, 'choose a top-level date, timestamp or number');
    return undefined;
  }
  const initial = das.text('das.initial');
  if (initial !== undefined && !isComparable(initial, type)) {
    const example = isDated(type) ? '2026-01-31 or 2026-01-31 08:00:00' : '1000';
    das.report('das.initial', `das.initial is not a ${typeName(type)}`, `write it like ${example}`);
  }
  const scale = isNumeric(type) ? 'number' : type.kind === 'date' ? 'date' : 'timestamp';
  const lookback = das.text('das.lookback') ?? DEFAULT_LOOKBACK[scale];
  const [, amount, unit = ''] = /^(\d{1,12}) ?([smhdw]?)$/.exec(lookback) ?? [];
  if (amount === undefined || (Number(amount) > 0 && (unit === '') !== (scale === 'number'))) {
    const example = scale === 'number' ? 'a whole number, like 100' : 'a length of time, like 30m, 2h or 3d';
    das.report('das.lookback', `das.lookback on ${name} must be ${example}`);
  }
  return { column, initial, lookback: Number(amount) * (SECONDS[unit] ?? 1) };
}
