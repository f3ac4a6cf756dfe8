import { MOST_MEMBERS } from '../../model/column-type.ts';

/** Ids, dates and addresses are data: an object that has them for names is a map. */
const IS_DATA = /^$|^[\d-]|\d{4}|.@.*\.|[/:]/;

/** Whether sampled objects plainly have one shape. `counts` says how many of them had each member. */
export function isFixedShape(objects: number, counts: [name: string, count: number][]): boolean {
  const filled = counts.reduce((sum, [, count]) => sum + count, 0);
  const isNamed = counts.length <= MOST_MEMBERS && !counts.some(([name]) => IS_DATA.test(name));
  return counts.length > 0 && isNamed && 3 * filled >= objects * counts.length;
}
