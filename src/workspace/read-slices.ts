import { isDated } from '../model/column-type.ts';
import type { Column, Contract, Slicing } from '../model/contract.ts';
import { didYouMean } from '../model/names.ts';
import type { DasProperties } from './custom-properties.ts';

type Written = (Omit<Slicing, 'column'> & { column?: string }) | 'off' | false;

export function readSlices(
  das: DasProperties,
  columns: Column[],
  find: (name: string) => Column | undefined,
): Contract['slices'] {
  const written = das.get<Written>('das.slices');
  if (typeof written !== 'object') return written === undefined ? undefined : 'off';
  const { column: name, rows, every } = written;
  const column = name === undefined ? undefined : find(name);
  const refuse = (message: string, help?: string) => das.report('das.slices', message, help);
  if (name !== undefined && !column) {
    const known = columns.map((other) => other.name);
    refuse(`das.slices names ${name}, which is not a column`, didYouMean(name, known));
  } else if (column?.masked) {
    refuse(`${name} is masked, and the bounds of its slices would land in the clear`, 'cut by another column');
  } else if (column?.path.length) {
    refuse(`${name} is nested, so the table cannot be cut by it`, 'choose a top-level column');
  } else if (every && !(column && isDated(column.type))) {
    refuse('every in das.slices needs a column that is a date or a timestamp');
  } else if (every && rows) {
    refuse('das.slices takes rows or every, and not both');
  }
  return { column, rows, every };
}
