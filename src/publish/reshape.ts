import { type Member, parseType, typeName } from '../model/column-type.ts';
import { widens } from '../model/evolution.ts';
import type { Outgoing } from '../model/publisher.ts';
import { identifier } from '../model/sql.ts';
import { cannotReshape } from './refusals.ts';

/** The types of a table's columns by their names, as a receipt keeps them. */
export type Shape = Record<string, string>;

export const shapeOf = ({ columns }: Outgoing): Shape =>
  Object.fromEntries(columns.map(({ name, type }) => [name, typeName(type)]));

export interface Reshaping {
  added: Member[];
  dropped: string[];
  retyped: Member[];
  /** Some value may not fit its new type, so the table starts empty. */
  startsAnew: boolean;
}

/** How a table that das published as `before` must change. Rows that were appended exist nowhere else. */
export function reshaping(before: Shape, { columns, mode, key }: Outgoing): Reshaping {
  const known = new Map(Object.entries(before).map(([name, type]) => [name, parseType(type)]));
  const added = columns.filter(({ name }) => !known.has(name));
  const dropped = [...known.keys()].filter((old) => !columns.some(({ name }) => name === old));
  const retyped = columns.filter(({ name, type }) => {
    const old = known.get(name);
    return known.has(name) && (!old || typeName(old) !== typeName(type));
  });
  const narrowed = retyped.filter(({ name, type }) => {
    const old = known.get(name);
    return !old || !widens(old, type) || old.kind === 'float';
  });
  if (mode === 'append') {
    const help = 'keep the columns as they were in a model, or publish under a new name';
    if (dropped[0]) throw cannotReshape(`what was appended would lose ${dropped[0]}`, help);
    if (narrowed[0]) throw cannotReshape(`what was appended may not fit the new type of ${narrowed[0].name}`, help);
    if (added[0] && key.length === 0)
      throw cannotReshape(
        `with ${added[0].name} every row would be appended again`,
        `give the table a key; or ${help}`,
      );
  }
  return { added, dropped, retyped, startsAnew: narrowed.length > 0 };
}

export const isReshaped = ({ added, dropped, retyped }: Reshaping) =>
  added.length + dropped.length + retyped.length > 0;

/** Rows of the former shape in the new one. */
export function reshapedRows(relation: string, before: Shape, { columns }: Outgoing) {
  const values = columns.map(
    ({ name, type }) =>
      `${Object.hasOwn(before, name) ? identifier(name) : 'NULL'}::${typeName(type)} AS ${identifier(name)}`,
  );
  return `(SELECT ${values.join(', ')} FROM ${relation})`;
}
