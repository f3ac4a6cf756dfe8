import type { Column } from '../model/contract.ts';
import type { Encoding } from '../model/load.ts';
import { partsOf, withParts } from '../model/nested.ts';
import { identifier, literal } from '../model/sql.ts';
import { typedValue } from './convert.ts';
import { elementRules } from './elements.ts';
import { bind, type Conversion } from './expression.ts';
import { holdsParts, syntaxOf } from './nested-syntax.ts';
import { type Rule, rulesOf } from './rules.ts';

// A struct or list is read in one pass into `{value, fault}`. The fault is NULL, or says of the first broken rule
// inside: its id, the place as in lines[2].amount, and the text there.

export const readColumn = (column: Column) => identifier(`#read ${column.name}`);
export const faultOf = (column: Column) => `struct_extract(${readColumn(column)}, 'fault')`;

const field = (struct: string, name: string) => `struct_extract(${struct}, ${literal(name)})`;
const struct = (entries: [name: string, sql: string][]) =>
  `struct_pack(${entries.map(([name, sql]) => `${identifier(name)} := ${sql}`).join(',\n        ')})`;
const idOf = (root: Column, part: Column, { kind, option = '' }: Rule) =>
  literal(`${withParts(root).indexOf(part)} ${kind} ${option}`);

/** The rules for all that is inside a column. Each is named by its way there, as in `lines[].amount`. */
export function nestedRules(root: Column, owner = root, above = root.name): Rule[] {
  return partsOf(owner).flatMap((part) => {
    const column = { ...part, name: owner.item ? `${above}[]` : `${above}.${part.name}` };
    const own = [...elementRules('', column), ...rulesOf(column, '', '', {})];
    return [
      ...own.map((rule) => ({ ...rule, within: root, broken: `${faultOf(root)}[1] = ${idOf(root, part, rule)}` })),
      ...nestedRules(root, part, column.name),
    ];
  });
}

/** Reads the text of a column that has members or an item. */
export function readNested(text: string, root: Column, encoding: Encoding, usualOnly: boolean): string {
  const syntax = syntaxOf(encoding);
  const converting = (part: Column): Column => {
    const reading: Conversion = { ...part.reading, usualOnly, mayBeNested: true };
    return { ...part, reading };
  };

  /** For each entry of `founds`, a list with what is found for each part. Every step carries on what the next needs. */
  function readParts(founds: string, owner: Column, place: string, depth: number): string {
    const parts = partsOf(owner);
    const [row, nth] = [`"#row${depth}"`, `"#nth${depth}"`];
    const at = (name: string, index: number) => field(row, name + index);
    const each = (name: string, sql: (part: Column, index: number) => string) =>
      parts.map((part, index): [string, string] => [name + index, sql(part, index)]);
    const kept = (name: string) => each(name, (_, index) => at(name, index));
    const placeOf = (part: Column) =>
      owner.item ? `${place} || '[' || (${nth} - 1) || ']'` : `${place} || ${literal(`.${part.name}`)}`;
    const typed = (part: Column, index: number) =>
      holdsParts(part) ? field(at('read', index), 'value') : at('read', index);
    const faults = parts.flatMap((part, index) => {
      const [landed, text] = [at('landed', index), at('text', index)];
      const own = rulesOf(part, landed, text, { value: typed(part, index) }).filter(
        ({ kind }) => kind !== 'path' || encoding !== 'xml',
      );
      const branches = [...syntax.rules(landed, part), ...own].map(
        (rule) => `WHEN ${rule.broken} THEN [${idOf(root, part, rule)}, ${placeOf(part)}, ${syntax.shown(text, part)}]`,
      );
      const inner = holdsParts(part) ? [field(at('read', index), 'fault')] : [];
      return [...inner, ...(branches.length ? [`CASE ${branches.join('\n        ')} END`] : [])];
    });
    const read = (part: Column, index: number) =>
      holdsParts(part)
        ? readWhole(at('text', index), part, placeOf(part), depth + 1)
        : typedValue(at('text', index), converting(part), encoding, encoding !== 'xml');
    const value = owner.item
      ? typed(owner.item, 0)
      : struct(parts.map((part, index) => [part.name, typed(part, index)]));
    const needsLanded = encoding === 'xml' || parts.some(({ path }) => path.length > 0);
    const carried = needsLanded ? kept('landed') : [];
    const steps = [
      each('found', (_, index) => (owner.item ? row : `${row}[${index + 1}]`)),
      each('landed', (part, index) => syntax.landed(at('found', index), part)),
      [...carried, ...each('text', (part, index) => syntax.text(at('landed', index), converting(part)))],
      [...carried, ...kept('text'), ...each('read', read)],
      Object.entries({ value, fault: `coalesce(${[...faults, 'NULL::VARCHAR[]'].join(',\n        ')})` }),
    ];
    return steps.reduce(
      (list, step) => `list_transform(${list}, lambda ${row}, ${nth}:\n      ${struct(step)})`,
      founds,
    );
  }

  function readWhole(whole: string, column: Column, place: string, depth: number): string {
    const fitting = `CASE WHEN ${whole} IS NOT NULL AND ${syntax.fits(whole, column)} THEN`;
    if (column.members)
      return `${fitting} ${readParts(`[${syntax.members(whole, column.members)}]`, column, place, depth)}[1] END`;
    const all = (items: string, name: string) => `list_transform(${items}, lambda "#one": ${field('"#one"', name)})`;
    const gathered = bind(readParts(syntax.items(whole), column, place, depth), `"#items${depth}"`, (items) =>
      struct([
        ['value', all(items, 'value')],
        ['fault', `list_filter(${all(items, 'fault')}, lambda "#fault": "#fault" IS NOT NULL)[1]`],
      ]),
    );
    return `${fitting} ${gathered} END`;
  }

  return bind(syntax.enter(text), '"#whole"', (whole) => readWhole(whole, root, literal(root.name), 0));
}
