import { isDated } from '../../../model/column-type.ts';
import { isNamedLikeSecret } from '../../../model/names.ts';
import type { FieldFacts } from '../../../model/source.ts';
import type { Parameter } from './operations.ts';
import { folded, singular } from './words.ts';

const CHANGE = '(?:last)?(?:updated?|modified|changed?)(?:at|on|date|time|datetime|timestamp)?';
const SINCE = new RegExp(
  `^(?:filter)?(?:${CHANGE}(?:since|after|from|min|gte?|ge)|(?:since|min|from)${CHANGE}|since)$`,
);
const CHANGED_AT = new RegExp(`^(?:date)?${CHANGE}(?:utc|gmt)?$`);

/**
 * The field that identifies a record. `itemParameter` is the placeholder of the operation that gets one of them.
 * A wrong key merges records, so a field such as `customer_id` in `orders` is never taken.
 */
export function keyField(fields: FieldFacts[], noun: string, itemParameter = ''): string | undefined {
  const plain = fields.filter(
    ({ name, type }) => !['json', 'list', 'boolean'].includes(type.kind) && !isNamedLikeSecret(name),
  );
  const own = folded(singular(noun));
  const wanted = [
    ...['id', 'gid', `${own}id`, 'uuid', 'guid'],
    folded(itemParameter),
    ...['uuid', 'guid', 'key', 'number', 'no', 'code'].map((word) => own + word),
  ];
  return wanted.map((name) => plain.find((field) => folded(field.name) === name)?.name).find(Boolean);
}

/** A parameter that asks for what changed since a time, and the field that holds that time. */
export function cursorOf(fields: FieldFacts[], parameters: Parameter[]): { field: string; param: string } | undefined {
  const field = fields.find(({ name, type }) => isDated(type) && CHANGED_AT.test(folded(name)));
  const parameter = parameters.find(
    ({ name, place, shape: { kind, keywords } }) =>
      ['query', 'body'].includes(place) &&
      SINCE.test(folded(name)) &&
      kind === 'string' &&
      (keywords.format !== 'date' || field?.type.kind === 'date'),
  );
  return field && parameter && { field: field.name, param: parameter.name };
}
