import { isDated } from './column-type.ts';
import { snakeCase } from './names.ts';
import type { FieldFacts } from './source.ts';

const CURSOR_NAME = /(^|_)(updated?|modified|changed|last_change|lastupdated?|lastmodified|modifiedon|write_date)(_|$)/;
/** `updated_at` speaks of the whole row, and `price_updated_at` of a part. */
const ROW_STAMP =
  /^((last|date|row|sys|system)_?)?(updated?|modified(on)?|changed?|write)(_(at|on|date|time|datetime|ts|utc))*$/;

/** The dates and timestamps that are named as if every change set them, the likeliest first. */
export function cursorCandidates(fields: readonly FieldFacts[]): string[] {
  return fields
    .filter(({ name, type }) => isDated(type) && CURSOR_NAME.test(snakeCase(name)))
    .map(({ name }) => name)
    .sort((a, b) => Number(ROW_STAMP.test(snakeCase(b))) - Number(ROW_STAMP.test(snakeCase(a))));
}
