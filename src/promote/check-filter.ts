import { typeName } from '../model/column-type.ts';
import type { Contract } from '../model/contract.ts';
import { columnsRead } from '../model/nested.ts';
import { type Problem, problem } from '../model/problem.ts';
import { condition, identifier } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';

/** Tries the `das.filter` of a file on the contract's columns alone, so that no message names one of das's own. */
export async function filterProblems(warehouse: Warehouse, contract: Contract): Promise<Problem[]> {
  const { id, file, filter } = contract;
  if (!filter) return [];
  const row = columnsRead(contract)
    .map(({ name, type }) => `NULL::${typeName(type)} AS ${identifier(name)}`)
    .join(', ');
  const objection = await warehouse.objection(`SELECT *, ${condition(filter)} IS TRUE FROM (SELECT ${row})`);
  if (!objection) return [];
  const reason = objection.replace(/^(Failed to extract statements: )?\w+ Error: /, '');
  const help = "write one SQL condition on the contract's column names";
  return [problem('badContract', `${id}: das.filter cannot be run: ${reason}`, { place: file, help })];
}
