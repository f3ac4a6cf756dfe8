import type { Contract } from '../../model/contract.ts';
import { formattedCursor, objections } from '../../model/objections.ts';
import type { Problem } from '../../model/problem.ts';
import { filterQuery, placeholdersOf } from './endpoint-request.ts';
import { endpointOf } from './parent.ts';

/** What a REST source cannot do with a contract. */
export function check(contract: Contract): Problem[] {
  const { cursor, filter } = contract;
  const { path, method, params = {}, body, pagination, cursor_param, parent } = endpointOf(contract);
  const filters = Object.keys(filterQuery(filter));
  const controls = [
    cursor && cursor_param,
    pagination?.size_param,
    pagination && 'param' in pagination && pagination.param,
  ];
  return objections(contract, { kind: 'a REST service', specRef: [], properties: ['endpoint'] }, [
    ...placeholdersOf(path)
      .filter((name) => !(name in params || name in (parent?.params ?? {})))
      .map((name) => `nothing fills {${name}} in the path; give it under params, or under parent`),
    method !== 'POST' && (body || pagination?.in === 'body') && 'a body in das.endpoint needs method: POST',
    pagination?.size !== undefined &&
      pagination.type !== 'none' &&
      !pagination.size_param &&
      'size under pagination needs size_param',
    // A server would pass over a parameter that it does not know, and send every record.
    filter !== undefined &&
      (!filter.includes('=') || filters.some((name) => /^$|\s/.test(name))) &&
      'das.filter of a REST source is a query string, like status=open&country=SE',
    ...filters
      .filter((name) => controls.includes(name))
      .map((name) => `das.filter cannot set ${name}, which das sets itself`),
    cursor_param && formattedCursor(contract),
  ]);
}
