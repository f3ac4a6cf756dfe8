import type { Contract } from '../../model/contract.ts';
import { type Problem, problem } from '../../model/problem.ts';
import { isPlainName, parseFilter } from './filter.ts';

export function check(contract: Contract): Problem[] {
  const { id, file: place, specRef, filter, endpoint, cursor, loadDate, slices, checksum } = contract;
  const { collection, ...others } = specRef;
  return [
    ...Object.keys(others).map(
      (key) => `${key} in das.spec_ref is not for MongoDB, where a resource is named by collection`,
    ),
    endpoint && 'das.endpoint is for REST sources',
    checksum && 'das.checksum is for SQL databases',
    typeof slices === 'object' &&
      (slices.column ?? slices.every) &&
      'a collection is cut by _id, so das.slices takes only rows',
    filter &&
      !parseFilter(filter) &&
      'das.filter must be a query in Extended JSON, as in \'{"status": {"$ne": "draft"}}\'',
    loadDate && 'name' in loadDate && 'das.load_date must name a column, as a collection has no file name',
    cursor && !isPlainName(cursor.column.fields[0]) && "a cursor's field cannot have a dot or a $ in its name",
  ].flatMap((message) => (message ? problem('badContract', `${id}: ${message}`, { place }) : []));
}
