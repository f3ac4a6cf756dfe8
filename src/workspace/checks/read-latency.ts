import type { Subject } from '../../model/check.ts';
import { isDated } from '../../model/column-type.ts';
import { isSlipOf, snakeCase } from '../../model/names.ts';
import { columnAt, type Draft, entriesOf, nameOf, type Site, Unusable } from './draft.ts';

const DAY = 86_400;
const UNITS: [spellings: RegExp, seconds: number][] = [
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, DAY],
  [/^(w|wks?|weeks?)$/, 7 * DAY],
  [/^(mo|months?)$/, 31 * DAY],
  [/^(y|yrs?|years?)$/, 366 * DAY],
];

const NAMES = ['latency', 'freshness', 'ly'];

/** Also one that is misspelt, or that a stray dash has left without its property, so that it is reported. */
export const isLatency = ({ property }: Record<string, unknown>) =>
  property === undefined || NAMES.some((name) => isSlipOf(String(property).toLowerCase(), name));

/** One entry of `slaProperties`, on one of its elements or on none. */
export function readLatency(site: Site, entry: Record<string, unknown>, element: string | undefined): Draft {
  const { property = 'missing', value, unit } = entry;
  if (!NAMES.includes(String(property).toLowerCase()))
    throw new Unusable(`its property is ${property}; did you mean latency?`);
  const [, amount, word = ''] = /^(\d+(?:\.\d+)?) *([a-z]*)$/.exec(`${value} ${unit ?? ''}`.trim().toLowerCase()) ?? [];
  const seconds = UNITS.find(([spellings]) => spellings.test(word))?.[1];
  if (!seconds) throw new Unusable('it needs a number as value, and a unit such as h or d');
  const subject = element === undefined ? undefined : elementAt(site, element);
  if (subject && !isDated(subject.column.type)) throw new Unusable(`${nameOf(subject)} is no date or timestamp`);
  const bound = String(Math.round(Number(amount) * seconds));
  return {
    measure: { metric: 'latency', subject },
    expectations: [{ operator: 'mustBeLessOrEqualTo', bounds: [bound] }],
  };
}

/** `column` or `table.column`. */
function elementAt(site: Site, element: string): Subject {
  const [column = '', table] = element.split('.').reverse();
  const [{ name, physicalName, id } = {}] = entriesOf((site.file.value as { schema?: unknown }).schema);
  const isOwn =
    table === undefined || [name, physicalName, id].some((own) => snakeCase(String(own)) === snakeCase(table));
  if (!isOwn) throw new Unusable(`${element} is not in this contract's table, ${name}`);
  return columnAt(site, column);
}
