import { type ColumnType, parseType } from '../../model/column-type.ts';
import { marked, markedName, nodeAs, parsed } from './json.ts';
import type { Field, Relation } from './scope.ts';
import { BIGINT, named, quoted, refuse, TEXT } from './term.ts';
import { argumentsOf, type Expression } from './tree.ts';

/** Of a view over files in folders such as `file_index=0`. */
export const LINE_FIELDS: Field[] = [
  { name: 'value', type: TEXT },
  { name: 'file_index', type: BIGINT },
];

/** The files that a `read_json` lists, which `exactPath` has written as globs. */
export function pathsOf(call: Expression): string[] {
  return argumentsOf(argumentsOf(call)[0]).map(({ literal }) => (literal?.text ?? '').replace(/\[([[*?])\]/g, '$1'));
}

/** `read_json` over a view of the lines of those files. */
export function landedLines(call: Expression, view: string): Relation {
  const declared = argumentsOf(call).find(({ left }) => left?.column_names?.[0] === 'columns')?.right;
  const fields = (declared?.arguments ?? []).map(({ name = '', expression: { literal } }) => ({
    name,
    type: parseType(literal?.text ?? '') ?? refuse(`the type ${literal?.text}`),
  }));
  const line = parsed(marked('value', String.raw`-?\d[\w.+-]*+`), schemaOf({ kind: 'struct', members: fields }));
  const columns = fields.map(({ name, type }) => `${lineValue(`line.${markedName(name)}`, type)} AS ${named(name)}`);
  return {
    sql: `SELECT file_index,\n  ${columns.join(',\n  ')}\nFROM (SELECT file_index, ${line} AS line FROM ${view})`,
    fields: [{ name: 'file_index', type: BIGINT }, ...fields],
  };
}

/** A line's objects are parsed with it, in one pass. */
function schemaOf(type: ColumnType): string {
  if (type.kind !== 'struct') return 'STRING';
  return `STRUCT<${type.members.map((member) => `${markedName(member.name)}: ${schemaOf(member.type)}`).join(', ')}>`;
}

function lineValue(node: string, type: ColumnType): string {
  if (type.kind !== 'struct') return nodeAs(node, type);
  const members = type.members.map(
    (member) => `${quoted(member.name)}, ${lineValue(`${node}.${markedName(member.name)}`, member.type)}`,
  );
  return `named_struct(\n    ${members.join(',\n    ')})`;
}
