import type { Contract } from '../../model/contract.ts';
import { objections } from '../../model/objections.ts';
import type { Problem } from '../../model/problem.ts';
import { isPlainName, parseFilter } from './filter.ts';

export function check(contract: Contract): Problem[] {
  const { filter, cursor, slices } = contract;
  return objections(contract, { kind: 'MongoDB', specRef: ['collection'], properties: ['slices'] }, [
    typeof slices === 'object' &&
      (slices.column ?? slices.every) &&
      'a collection is cut by _id, so das.slices takes only rows',
    filter &&
      !parseFilter(filter) &&
      `das.filter must be a query in Extended JSON, as in '{"status": {"$ne": "draft"}}'`,
    cursor && !isPlainName(cursor.column.fields[0]) && "a cursor's field cannot have a dot or a $ in its name",
  ]);
}
