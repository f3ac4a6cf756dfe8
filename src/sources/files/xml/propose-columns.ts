import { MOST_MEMBERS } from '../../../model/column-type.ts';
import { isNamedLikeSecret } from '../../../model/names.ts';
import type { FieldFacts } from '../../../model/source.ts';
import type { Proposal } from '../../profile/guess.ts';
import { isAttribute, TEXT } from './element.ts';
import type { Shape } from './shape.ts';

/** What lies deeper stays in one JSON column. */
const DEEPEST_COLUMN = 8;

const within = (shape: Shape): Shape[] => [...shape.children.values()].flatMap((child) => [child, ...within(child)]);
const pathOf = ({ steps }: Shape) =>
  steps.map((step) => (steps.length > 1 && step.includes('.') ? `"${step}"` : step)).join('.');

const isSecret = ({ name, holdsOthers }: Shape) => !holdsOthers && isNamedLikeSecret(name);

/** A `line` in `lines` will repeat one day, though this file has one in each. */
function isListItem({ steps }: Shape): boolean {
  const [list = '', item] = steps.slice(-2).map((name) => name.toLowerCase());
  if (item === undefined) return false;
  return [`${item}s`, `${item}es`, item.replace(/y$/, 'ies'), `${item}list`].includes(list) && list !== item;
}

/** A column for each value that a record has once, however deep; a list for what repeats. */
export function proposeColumns(record: Shape): FieldFacts[] {
  const evidence = new Set(within(record).map(({ profile }) => profile.evidence));

  const columns = (shape: Shape, sparse: boolean): FieldFacts[] => {
    const name = pathOf(shape);
    const column = (proposal: Proposal): FieldFacts => {
      const properties = {
        ...(shape.steps.length > 1 && { 'das.path': name }),
        ...proposal.properties,
        ...(sparse && { 'das.sparse': true }),
      };
      return { ...proposal, name, properties: Object.keys(properties).length ? properties : undefined };
    };
    // Bootstrap excludes a text field that is named like a secret.
    if (isSecret(shape)) return shape.steps.length > 1 ? [] : [column({ type: { kind: 'text' } })];
    const children = [...shape.children.values()];
    const scalar = shape.profile.propose(evidence, false);
    const repeats = shape.repeats || isListItem(shape);
    if (repeats && children.length === 0) return [column(listOf(scalar))];
    if (repeats) return [column(nested(shape, evidence))];
    if (shape.holdsOthers && (shape.hasText || shape.steps.length === DEEPEST_COLUMN))
      return [column({ type: { kind: 'json' } })];
    // The elements of mixed content are in its text already.
    const inner = shape.hasText ? children.filter(isAttribute) : children;
    const own = shape.hasText || children.length === 0 ? [column(scalar)] : [];
    return [...own, ...inner.flatMap((child) => columns(child, sparse || child.parents < shape.count))];
  };
  return [...record.children.values()].flatMap((field) => columns(field, field.parents < record.count));
}

/** An element inside, or at the top of, what repeats: a list if it repeats itself, and a struct if it has children. */
function nested(shape: Shape, evidence: Parameters<Shape['profile']['propose']>[0]): Proposal {
  const children = [...shape.children.values()];
  const scalar = shape.profile.propose(evidence, false);
  const isMixed = shape.hasText && !children.every(isAttribute);
  if (isMixed || children.length > MOST_MEMBERS) return { type: { kind: 'json' } };
  const members = children.map((child): FieldFacts => {
    const proposal = nested(child, evidence);
    const sparse = child.parents < shape.count && { properties: { ...proposal.properties, 'das.sparse': true } };
    return { name: child.name, ...proposal, ...sparse };
  });
  const text = shape.hasText ? [{ name: TEXT, ...scalar }] : [];
  const one: Proposal = members.length ? { type: { kind: 'struct', members: [...text, ...members] } } : scalar;
  return shape.repeats || isListItem(shape) ? { ...one, type: { kind: 'list', element: one.type } } : one;
}

export function nestedSecrets(record: Shape): string[] {
  return within(record)
    .filter((shape) => shape.steps.length > 1 && isSecret(shape))
    .map(pathOf);
}

/** Null markers are not looked for inside a list. */
function listOf(item: Proposal): Proposal {
  if (item.type.kind === 'list' || item.properties?.['das.null_values'] || item.properties?.['das.decimal_mark'])
    return { type: { kind: 'list', element: { kind: 'text' } } };
  return { ...item, type: { kind: 'list', element: item.type } };
}
