import { isNested } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { literal } from '../model/sql.ts';
import { textOf } from './convert.ts';
import { bind } from './expression.ts';
import type { Rule } from './rules.ts';

// In the `xml` encoding a field is one element's text, or a JSON list of elements. An element in a list is its text, or
// an object of `@attribute`s, lists of children, and `#text` unless it only holds others.

const SPACES = literal(' \t\n\r\u00a0');
const TEXT = literal('$."#text"');

const isList = (landed: string) => `prefix(${landed}, '[')`;
const stepsOf = ({ path }: Pick<Column, 'path'>) => path.filter((step) => step !== '#text');
const takesAll = ({ type }: Column) => isNested(type);
const takesElements = ({ type, members, item }: Column) => type.kind === 'json' || Boolean(members ?? item);

/** Every element or attribute at a column's path, as a list of JSON. A number in the path picks one by its position. */
function found(landed: string, column: Pick<Column, 'path'>): string {
  const path = stepsOf(column).reduce(
    (above, step) =>
      /^\d+$/.test(step)
        ? above.replace(/\[\*\]$/, `[${step}]`)
        : `${above}.${JSON.stringify(step)}${step.startsWith('@') ? '' : '[*]'}`,
    '$[*]',
  );
  const all = `json_extract(${landed}, ${literal(path)})`;
  return path.includes('[*]') ? all : `list_filter([${all}], lambda "#one": "#one" IS NOT NULL)`;
}

/** A column's text: one element's, or JSON with all of them for a list or json column, be they one or several. */
function elementsText(landed: string, column: Column): string {
  const { reading } = column;
  const tidy = (text: string) => `nullif(${reading.trim === false ? text : `trim(${text}, ${SPACES})`}, '')`;
  const contentOf = (element: string) =>
    tidy(`CASE WHEN prefix(${element}, '{') THEN ${element} ->> ${TEXT} ELSE ${element} ->> '$' END`);
  const [all, isLone] = [found(landed, column), stepsOf(column).every((step) => step === '0')];
  const lone = isLone ? tidy(landed) : 'NULL';
  if (!takesAll(column))
    return `CASE WHEN ${isList(landed)} THEN ${bind(`${all}[1]`, '"#element"', contentOf)} ELSE ${lone} END`;
  const items = takesElements(column) ? all : `list_transform(${all}, lambda "#element": ${contentOf('"#element"')})`;
  const loneItem = takesElements(column) ? landed : lone;
  const json = `CASE WHEN ${isList(landed)} THEN to_json(${items}) WHEN ${lone} IS NOT NULL THEN to_json([${loneItem}]) END`;
  // One empty element is no value, at any depth.
  return bind(
    `(${json})::VARCHAR`,
    '"#all"',
    (text) => `CASE WHEN ${text} NOT IN ('[]', '[null]', '[""]') THEN ${text} END`,
  );
}

/** `textOf`, for elements. */
export function xmlText(landed: string, column: Column): string {
  const untouched = { ...column, path: [], reading: { ...column.reading, trim: false } };
  return textOf(elementsText(landed, column), untouched, 'xml');
}

/** The first element's children or attribute of that name, as a field of a record would land. */
export function childElements(elements: string, name: string): string {
  return `nullif(to_json(${found(elements, { path: ['0', name] })})::VARCHAR, '[]')`;
}

/** Whether the first of some elements has text, and neither children nor attributes. */
export const hasOnlyText = (elements: string) => `prefix(${elements}, '["')`;

/** What a column would lose of its elements. */
export function elementRules(landed: string, column: Column): Rule[] {
  const where = (test: (all: string) => string) =>
    `CASE WHEN ${isList(landed)} AND json_valid(${landed}) THEN ${test(found(landed, column))} ELSE false END`;
  const holdsOthers = `lambda "#element": prefix("#element", '{') AND NOT json_exists("#element", ${TEXT})`;
  const several: Rule = {
    column,
    kind: 'several',
    broken: where((all) => `len(${all}) > 1`),
    reason: 'has several values',
  };
  const nested: Rule = {
    column,
    kind: 'nested',
    broken: where((all) => `len(list_filter(${all}, ${holdsOthers})) > 0`),
    reason: 'holds other elements, and no text',
  };
  if (column.members) return [several];
  return takesElements(column) ? [] : takesAll(column) ? [nested] : [several, nested];
}
