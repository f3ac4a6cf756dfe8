import type { Relation } from '../../generators/relations.ts';
import type { Check } from '../model/check.ts';
import type { Column, Contract } from '../model/contract.ts';
import { discreet } from '../model/discreet.ts';
import { columnsRead, overlaps, withParts } from '../model/nested.ts';
import { CODES, type Problem } from '../model/problem.ts';
import type { Reject } from '../run/inspect.ts';

// What a run stored, it hid by the contract of its day. A column may have been classified since, so all is judged again.

const isClassified = (column: Column) => withParts(column).some(({ classified }) => classified);

export const hidesSome = (contract: Contract) => columnsRead(contract).some(isClassified);

/** The columns of a table whose values never leave the warehouse. */
export function hiddenColumns({ contract, table, columns, key }: Relation): Set<Column> {
  const lists = contract.children.find((child) => child.table === table)?.lists ?? [];
  const isReadTwice = (column: Column, siblings: Column[]) =>
    siblings.some((other) => other !== column && isClassified(other) && overlaps(column, other));
  const siblingsAt = (depth: number) => (depth ? (lists[depth - 1]?.item?.members ?? []) : columnsRead(contract));
  const isAllHidden = lists.some((list, depth) => isReadTwice(list, siblingsAt(depth)));
  const isHiddenValue = (column: Column) => isAllHidden || isReadTwice(column, siblingsAt(lists.length));
  return new Set(columns.filter((column) => isClassified(column) || (!key.includes(column) && isHiddenValue(column))));
}

/** Null stands for what is hidden, and undefined for what there is none of. */
export function shownReject({ key, column, value, slice }: Reject, contract: Contract, isFile: boolean) {
  const owners = columnsRead(contract).filter(
    ({ name }) => column === name || ['.', '['].some((next) => column?.startsWith(name + next)),
  );
  // A whole unreadable line, or a column that the contract no longer has, may be any column's value.
  const isValueHidden = owners.length ? owners.some(isClassified) : hidesSome(contract);
  const isTodaysKey =
    key?.split('=').length === contract.key.length + 1 && contract.key.every(({ name }) => key.includes(`${name}=`));
  const isKeyHidden = contract.key.some(isClassified) || (!isTodaysKey && hidesSome(contract));
  return {
    key: key === null ? undefined : isKeyHidden ? null : key,
    value: isValueHidden ? null : (value ?? undefined),
    // Any slice but a file may be named by keys.
    slice: !isFile && hidesSome(contract) ? null : slice,
  };
}

/** A count tells no value. A query's result may be one, and so may the age of a date. */
export function hidesObserved({ measure }: Check, contract: Contract, classifiedNames: string[]): boolean {
  if (measure.metric === 'latency') return Boolean(measure.subject?.column.classified);
  if (measure.metric !== 'sql') return false;
  return hidesSome(contract) || classifiedNames.some((name) => measure.query.toLowerCase().includes(name));
}

export function classifiedNames(contracts: Contract[]): string[] {
  const columns = contracts.flatMap(columnsRead).flatMap(withParts).filter(isClassified);
  return [...new Set(columns.map(({ name }) => name.toLowerCase()))];
}

/** A parser may quote a password that it stumbled over. */
export function withoutSecrets(problem: Problem): Problem {
  return problem.code === CODES.badSyntax ? { ...discreet(problem), help: '`das validate` has the details' } : problem;
}

/** The problem of a load quotes its rows. Without a readable contract, any of them may be classified. */
export function withoutValues(problem: Problem, id: string, contract: Contract | undefined): Problem {
  const mayQuote = /^DAS(60[13]|7|404|503)/.test(problem.code);
  if (!mayQuote || (contract && !hidesSome(contract))) return withoutSecrets(problem);
  return { ...discreet(problem, id), help: `\`das promote ${id}\` prints the details, less any classified value` };
}
