import { naturalOrder } from '../../../model/names.ts';
import { failure } from '../../../model/problem.ts';
import { keyCandidates } from '../../profile/key-profile.ts';
import { isFilled } from '../grid/grid.ts';
import { columnLetters } from './area.ts';
import type { Layout } from './layout.ts';
import { isTyped, type SheetRow } from './workbook.ts';

/**
 * An empty column may be a spacer, or part two tables whose rows have nothing to do with each other. It does the
 * latter if both sides begin with the same name, if one side is full down to a row where the other goes on, or if each
 * is a table by itself: a sorted key with what belongs to it, or labels with nothing but their figures.
 */
export function requireOneTable({ table, columns }: Layout, sample: SheetRow[], place: string): void {
  const body = sample.filter(({ line }) => line > table.header.line);
  const starts = columns.flatMap((column, field) => (columns[field - 1] === column - 1 ? [] : field));
  const sides = starts.map((start, index) => {
    const own = columns.slice(start, starts[index + 1]);
    const length = body.findLastIndex(({ cells }) => own.some((column) => isFilled(cells[column]))) + 1;
    const isFull = body.slice(0, length).every(({ cells }) => own.every((column) => isFilled(cells[column])));
    const name = table.header.cells[start] ?? '';
    const firsts = body.slice(0, length).map(({ cells }) => cells[own[0] ?? 0] ?? '');
    const isUnique = length > 1 && firsts.every(isFilled) && new Set(firsts).size === length;
    const isSorted = firsts.every((first, row) => row === 0 || naturalOrder(firsts[row - 1] ?? '', first) < 0);
    const isKeyed = isSorted && keyCandidates('', [name]).length > 0;
    const isLabelled = own.every((column, at) => isTyped(column, body) === at > 0);
    return { own, name, length, isFull, standsAlone: isUnique && (isKeyed || isLabelled) };
  });
  const wide = sides.filter(({ own, name }) => own.length > 1 && name);
  // One row more may be a total.
  const isApart = wide.some((side) =>
    wide.some(
      (other) =>
        other !== side &&
        (other.name === side.name ||
          (side.standsAlone && other.standsAlone) ||
          (side.isFull && side.length > 1 && other.length > side.length + 1)),
    ),
  );
  if (!isApart) return;
  const ranges = wide.map(({ own }) => `${columnLetters(own[0] ?? 0)}:${columnLetters(own.at(-1) ?? 0)}`);
  throw failure('unreadable', `the sheet seems to hold tables side by side, in ${ranges.join(' and ')}`, {
    place,
    help: 'give each table a sheet of its own, or a contract with its `range` in das.spec_ref; a contract that names the columns of both reads them as one',
  });
}
