import { typeName } from '../../model/column-type.ts';
import { foldHeader } from '../../model/fields.ts';
import { isSlipOf } from '../../model/names.ts';
import type { FieldFacts } from '../../model/source.ts';
import type { SeenField } from '../field-record.ts';
import type { OfferedField } from './offered.ts';

/** Among new fields, those that may be one that is gone, the likeliest first. It had one of these names. */
export type HeirsOf = (names: readonly string[], arrivals: OfferedField[]) => OfferedField[];

/** `Amount` and `Net Amount`, or `Custmer` and `Customer`. */
function isAlike(before: string, after: string): boolean {
  const [short = '', long = ''] = [before, after].map(foldHeader).sort((a, b) => a.length - b.length);
  return isSlipOf(short, long) || (short.length > 3 && long.includes(short));
}

/** A renamed field is named much as it was, or keeps its type and its place among the fields that stayed. */
export function heirsBetween(before: SeenField[], now: FieldFacts[]): HeirsOf {
  const stayed = ({ name }: { name: string }) => [before, now].every((some) => some.some((one) => one.name === name));
  const behind = <Field extends { name: string }>(fields: Field[], field: Field) =>
    fields.slice(0, fields.indexOf(field)).findLast(stayed)?.name;
  return (names, arrivals) => {
    const old = before.find(({ name }) => names.includes(name));
    const alike = arrivals.filter(({ facts }) => names.some((name) => isAlike(name, facts.name)));
    const inPlace = arrivals.filter(
      ({ facts }) => old?.type === typeName(facts.type) && behind(before, old) === behind(now, facts),
    );
    return [...new Set([...alike, ...inPlace])];
  };
}
