import { isDated } from '../../model/column-type.ts';
import { columnAt, type Draft, nameOf, type Site, Unusable } from './draft.ts';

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

export const isLatency = ({ property }: Record<string, unknown>) => /^(latency|ly|freshness)$/i.test(String(property));

/** One entry of `slaProperties`, on one of its elements or on none. */
export function readLatency(site: Site, { value, unit }: Record<string, unknown>, element: string | undefined): Draft {
  const [, amount, word = ''] = /^(\d+(?:\.\d+)?) *([a-z]*)$/.exec(`${value} ${unit ?? ''}`.trim().toLowerCase()) ?? [];
  const seconds = UNITS.find(([spellings]) => spellings.test(word))?.[1];
  if (!seconds) throw new Unusable('it needs a number as value, and a unit such as h or d');
  const subject = element === undefined ? undefined : columnAt(site, element.split('.').at(-1) ?? '');
  if (subject && !isDated(subject.column.type)) throw new Unusable(`${nameOf(subject)} is no date or timestamp`);
  const bound = String(Math.round(Number(amount) * seconds));
  return {
    measure: { metric: 'latency', subject },
    expectations: [{ operator: 'mustBeLessOrEqualTo', bounds: [bound] }],
  };
}
