import { cursorCandidates } from '../../../model/cursor-candidates.ts';
import type { Endpoint } from '../../../model/endpoint.ts';
import { isNamedLikeSecret } from '../../../model/names.ts';
import type { FieldFacts } from '../../../model/source.ts';
import { typeOf } from './fields.ts';
import type { Parameter } from './operations.ts';
import type { Shape, ShapeOf } from './shape.ts';
import { folded, singular } from './words.ts';

const CHANGE = '(?:last)?(?:updated?|modified|changed?)(?:at|on|date|time|datetime|timestamp)?';
const SINCE = new RegExp(
  `^(?:filter)?(?:${CHANGE}(?:since|after|from|min|gte?|ge)|(?:since|min|from)${CHANGE}|since)$`,
);

/**
 * The field that identifies a record. `itemParameter` is the placeholder of the operation that gets one of them.
 * A wrong key merges records, so a field such as `customer_id` in `orders` is never taken.
 */
export function keyField(fields: FieldFacts[], noun: string, itemParameter = ''): string | undefined {
  const plain = fields.filter(
    ({ name, type }) => !['json', 'struct', 'list', 'boolean'].includes(type.kind) && !isNamedLikeSecret(name),
  );
  const own = folded(singular(noun));
  const wanted = [
    ...['id', 'gid', `${own}id`, 'uuid', 'guid'],
    folded(itemParameter),
    ...['uuid', 'guid', 'key', 'number', 'no', 'code'].map((word) => own + word),
  ];
  return wanted.map((name) => plain.find((field) => folded(field.name) === name)?.name).find(Boolean);
}

/** The key of a list of `tracks` that holds `{ added_at, track: { id } }`. */
export function wrappedKey(record: Shape, noun: string, shapeOf: ShapeOf): FieldFacts | undefined {
  const wrapper = [...record.members.keys()].find((name) => folded(name) === folded(singular(noun)));
  const id = wrapper && shapeOf(record.members.get(wrapper)).members.get('id');
  if (!id) return undefined;
  const name = `${wrapper}.id`;
  return { name, type: typeOf(shapeOf(id), name, shapeOf), properties: { 'das.path': name } };
}

/** A parameter that asks for what changed since a time, and the field that holds that time. */
export function cursorOf(
  fields: FieldFacts[],
  parameters: Parameter[],
): ({ field?: string } & Pick<Endpoint, 'cursor_param' | 'cursor_format'>) | undefined {
  const [field] = cursorCandidates(fields);
  // A bare `since` that is a number is an id.
  const parameter = parameters.find(
    ({ name, shape }) => SINCE.test(folded(name)) && (name !== 'since' || shape.kind === 'string'),
  );
  if (!field || !parameter) return undefined;
  const { kind, keywords } = parameter.shape;
  // Seconds taken for milliseconds read too much, and the other way round would read nothing.
  const unit = /milli/i.test(parameter.description) ? 'unix_ms' : 'unix';
  const cursor_format = ['integer', 'number'].includes(kind) ? unit : keywords.format === 'date' ? 'date' : undefined;
  return { field, cursor_param: parameter.name, cursor_format };
}
