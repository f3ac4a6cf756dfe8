import { parse } from 'yaml';
import { property } from '../../../generators/contract-property.ts';
import { Remarked, yamlText } from '../../../generators/yaml-text.ts';
import type { Column } from '../../model/contract.ts';
import { uniqueNames } from '../../model/names.ts';
import type { YamlMap } from '../../workspace/odcs/outline.ts';
import { COLUMNS, type Merge, TABLE } from './merge.ts';
import type { OfferedField } from './offered.ts';
import type { HeirsOf } from './renames.ts';

/** They go at the end, are optional and are no part of the key, as a compatible edit must be. */
export function addColumns(merge: Merge, fields: OfferedField[]): boolean {
  if (fields.length === 0) return true;
  const inUse = (merge.text.get(COLUMNS) as YamlMap[]).map(({ name }) => String(name).toLowerCase());
  const names = uniqueNames(
    fields.map(({ facts }) => facts.name),
    'column',
    inUse,
  );
  const items = fields.map(({ stored }, index) => {
    const written = property({ ...stored, required: false }, names[index] ?? '');
    return new Remarked(written.lines, parse(yamlText([written]))[0]);
  });
  const { id, cursor, land } = merge.contract;
  if (cursor)
    merge.notices.push(
      `rows that the cursor has passed may lack the new columns until \`das ingest ${id} --full-refresh\``,
    );
  else if (land === 'contract')
    merge.notices.push('the new columns have not landed before, so they are NULL in earlier versions');
  const change = `${names.join(', ')} ${names.length === 1 ? 'is' : 'are'} new`;
  return merge.apply(change, () => merge.text.append(COLUMNS, items));
}

export function excludeSecrets(merge: Merge, secrets: string[]): boolean {
  const change = `excluded, as named like a secret: ${secrets.join(', ')}`;
  return secrets.length === 0 || merge.apply(change, () => merge.extend([[], TABLE], 'das.exclude', secrets));
}

/** A field that the user keeps out must not come in under a new name. Gives the new fields that stay out with it. */
export function keepOut(merge: Merge, gone: string, arrivals: OfferedField[], heirsOf: HeirsOf): OfferedField[] {
  const heirs = heirsOf([gone], notTaken(merge, arrivals));
  const isExcluded = merge.contract.exclude.includes(gone);
  for (const { name } of heirs.map(({ facts }) => facts))
    merge.leave(
      `${name} stays out, as it may be the new name of ${gone}, which the contract leaves out`,
      `${isExcluded ? 'if so, add it to das.exclude, or it lands; ' : ''}if not, run again with ${merge.taking(name)}`,
    );
  return heirs;
}

const notTaken = (merge: Merge, fields: OfferedField[]) => fields.filter(({ facts }) => !merge.takes(facts.name));

/**
 * Settles a column whose field is gone, and gives the new fields that must wait because one may be its new name. Only
 * a person can tell a rename, and a wrong guess would put one field's values in another's column.
 */
export function settleGone(merge: Merge, column: Column, arrivals: OfferedField[], heirsOf: HeirsOf): OfferedField[] {
  const {
    name,
    fields: [field],
    place,
  } = column;
  const isTaken = merge.takes(field, name);
  const isNeeded = column.masked || [...merge.contract.key, merge.contract.cursor?.column].includes(column);
  const isGuarded = isNeeded || column.classified;
  const open = notTaken(merge, arrivals);
  const heirs = [...new Set([...heirsOf(column.fields, open), ...(isGuarded ? open : [])])];
  const gone = `the source no longer has ${field}`;
  const aliasing = (heir: string) => `set das.aliases: [${JSON.stringify(heir)}] on ${name}`;
  const [heir] = heirs;
  if (heir && !isTaken) {
    const names = heirs.map(({ facts }) => facts.name).join(' or ');
    const help = `if so, ${aliasing(heir.facts.name)}; if not, run again with ${merge.taking(heir.facts.name)}`;
    merge.leave(`${gone}, which may have been renamed to ${names}`, help, place);
    return heirs;
  }
  if (isNeeded) {
    merge.leave(
      `${gone}, so ingest will refuse its loads`,
      `taking out ${name} is a breaking change, and needs a new major version`,
      place,
    );
    return [];
  }
  const path = merge.pathOf(column);
  merge.apply(
    `${name} is gone from the source; it keeps its history, and is NULL from now on`,
    () => merge.set(path, 'das.sparse', true),
    () => !column.required || merge.text.set(path, 'required', false),
  );
  if (arrivals.length > 0)
    merge.notices.push(`if ${field} was renamed, take the new column out, and ${aliasing('<its new name>')}`);
  return [];
}
