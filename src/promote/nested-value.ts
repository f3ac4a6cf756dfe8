import type { Column } from '../model/contract.ts';
import type { Encoding } from '../model/load.ts';
import { partsOf, withParts } from '../model/nested.ts';
import { identifier, literal } from '../model/sql.ts';
import { typedValue } from './convert.ts';
import { elementRules } from './elements.ts';
import { bind, type Conversion, list } from './expression.ts';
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

/** The SQL for what an earlier step made of one of an owner's parts. */
type Made = (step: 'found' | 'landed' | 'text' | 'read', index: number) => string;

/** A column to add to a query, after those of a lower level. */
interface Step {
  level: number;
  selected: string;
}

const [STEPS_A_DEPTH, LAST_LEVEL] = [5, 1000];

export function withSteps(rows: string, steps: Step[]): string {
  const levels = [...new Set(steps.map(({ level }) => level))].sort((a, b) => a - b);
  const selectedAt = (own: number) => list(steps.filter(({ level }) => level === own).map(({ selected }) => selected));
  return levels.reduce((from, level) => `(SELECT *,\n    ${selectedAt(level)}\n  FROM ${from})`, rows);
}

/** Reads the text of a column that has members or an item. The last step gives its `readColumn`. */
export function readNested(text: string, root: Column, encoding: Encoding, usualOnly: boolean): Step[] {
  const syntax = syntaxOf(encoding);
  const converting = (part: Column): Column => {
    const reading: Conversion = { ...part.reading, usualOnly, mayBeNested: true };
    return { ...part, reading };
  };
  const whenFitting = (whole: string, column: Column, sql: string) =>
    `CASE WHEN ${whole} IS NOT NULL AND ${syntax.fits(whole, column)} THEN ${sql} END`;
  const memberPlace = (place: string, { name }: Column) => `${place} || ${literal(`.${name}`)}`;
  const readPart = (own: string, part: Column, place: string, depth: number) =>
    holdsParts(part)
      ? readWhole(own, part, place, depth + 1)
      : typedValue(own, converting(part), encoding, encoding !== 'xml');

  /** The value and the first fault of an owner whose parts have been read. */
  function outcome(owner: Column, at: Made, placeOf: (part: Column) => string): [string, string][] {
    const parts = partsOf(owner);
    const typed = (part: Column, index: number) =>
      holdsParts(part) ? field(at('read', index), 'value') : at('read', index);
    const faults = parts.flatMap((part, index) => {
      const [landed, own] = [at('landed', index), at('text', index)];
      const rules = rulesOf(part, landed, own, { value: typed(part, index) }).filter(
        ({ kind }) => kind !== 'path' || encoding !== 'xml',
      );
      const branches = [...syntax.rules(landed, part), ...rules].map(
        (rule) => `WHEN ${rule.broken} THEN [${idOf(root, part, rule)}, ${placeOf(part)}, ${syntax.shown(own, part)}]`,
      );
      const inner = holdsParts(part) ? [field(at('read', index), 'fault')] : [];
      return [...inner, ...(branches.length ? [`CASE ${branches.join('\n        ')} END`] : [])];
    });
    return Object.entries({
      value: owner.item ? typed(owner.item, 0) : struct(parts.map((part, index) => [part.name, typed(part, index)])),
      fault: `coalesce(${[...faults, 'NULL::VARCHAR[]'].join(',\n        ')})`,
    });
  }

  /** For each entry of `founds`, a list with what is found for each part. Every step carries on what the next needs. */
  function readParts(founds: string, owner: Column, place: string, depth: number): string {
    const parts = partsOf(owner);
    const [row, nth] = [`"#row${depth}"`, `"#nth${depth}"`];
    const at: Made = (step, index) => field(row, step + index);
    const each = (step: string, sql: (part: Column, index: number) => string) =>
      parts.map((part, index): [string, string] => [step + index, sql(part, index)]);
    const kept = (step: 'landed' | 'text') => each(step, (_, index) => at(step, index));
    const placeOf = (part: Column) =>
      owner.item ? `${place} || '[' || (${nth} - 1) || ']'` : memberPlace(place, part);
    const needsLanded = encoding === 'xml' || parts.some(({ path }) => path.length > 0);
    const carried = needsLanded ? kept('landed') : [];
    const steps = [
      each('found', (_, index) => (owner.item ? row : `${row}[${index + 1}]`)),
      each('landed', (part, index) => syntax.landed(at('found', index), part)),
      [...carried, ...each('text', (part, index) => syntax.text(at('landed', index), converting(part)))],
      [
        ...carried,
        ...kept('text'),
        ...each('read', (part, index) => readPart(at('text', index), part, placeOf(part), depth)),
      ],
      outcome(owner, at, placeOf),
    ];
    return steps.reduce(
      (rows, step) => `list_transform(${rows}, lambda ${row}, ${nth}:\n      ${struct(step)})`,
      founds,
    );
  }

  function readWhole(whole: string, column: Column, place: string, depth: number): string {
    if (column.members)
      return whenFitting(
        whole,
        column,
        `${readParts(`[${syntax.members(whole, column.members)}]`, column, place, depth)}[1]`,
      );
    const all = (items: string, name: string) => `list_transform(${items}, lambda "#one": ${field('"#one"', name)})`;
    const gathered = bind(readParts(syntax.items(whole), column, place, depth), `"#items${depth}"`, (items) =>
      struct([
        ['value', all(items, 'value')],
        ['fault', `list_filter(${all(items, 'fault')}, lambda "#fault": "#fault" IS NOT NULL)[1]`],
      ]),
    );
    return whenFitting(whole, column, gathered);
  }

  const steps: Step[] = [];
  const define = (level: number, sql: string, name = identifier(`#step${steps.length} ${root.name}`)) => {
    steps.push({ level, selected: `${sql} AS ${name}` });
    return name;
  };

  /** Outside a list, each step can be a column, which spares the copies that every lambda makes. */
  function readObject(whole: string, owner: Column, place: string, depth: number): string {
    const level = depth * STEPS_A_DEPTH;
    const members = owner.members ?? [];
    const founds = define(level + 1, whenFitting(whole, owner, syntax.members(whole, members)));
    const made = members.map((part, index) => {
      const found = define(level + 2, `${founds}[${index + 1}]`);
      const landed = define(level + 3, syntax.landed(found, part));
      const own = define(level + 4, syntax.text(landed, converting(part)));
      const read = part.members
        ? define(LAST_LEVEL - depth - 1, readObject(own, part, memberPlace(place, part), depth + 1))
        : define(level + 5, readPart(own, part, memberPlace(place, part), depth));
      return { found, landed, text: own, read };
    });
    const at: Made = (step, index) => made[index]?.[step] ?? 'NULL';
    return `CASE WHEN ${founds} IS NOT NULL THEN ${struct(outcome(owner, at, (part) => memberPlace(place, part)))} END`;
  }

  const read = root.members ? readObject : readWhole;
  define(LAST_LEVEL, read(define(0, syntax.enter(text)), root, literal(root.name), 0), readColumn(root));
  return steps;
}
