import type { ColumnType } from '../../model/column-type.ts';
import type { FieldFacts } from '../../model/source.ts';

export type Proposal = Omit<FieldFacts, 'name'>;

/** One way to read a column. It is dropped at the first value that it would bend. */
export interface Guess {
  /** `isNative` marks a sheet's true number or date, which holds under any mark or format. */
  accepts(value: string, isNative?: boolean): boolean;
  propose(): Proposal;
  /** How to choose it by hand, where the data cannot decide between it and a rival. */
  setting?: string;
}

export function matching(pattern: RegExp, type: ColumnType, remark?: string): Guess {
  return { accepts: (value) => pattern.test(value), propose: () => ({ type, remark }) };
}

/** JSON and Qlik tell an empty text from NULL, so a typed column must be told that it is one. */
export function withEmptyAsNull(proposal: Proposal): Proposal {
  const markers = [proposal.properties?.['das.null_values'] ?? [], ''].flat();
  return { ...proposal, properties: { ...proposal.properties, 'das.null_values': markers } };
}
