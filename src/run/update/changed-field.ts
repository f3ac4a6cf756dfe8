import { isDeepStrictEqual } from 'node:util';
import type { Column } from '../../model/contract.ts';
import { type SeenField, seenField } from '../field-record.ts';
import { isSameKind, mergeType } from './changed-type.ts';
import type { Merge } from './merge.ts';
import type { OfferedField } from './offered.ts';

/**
 * Merges what has changed in a field into the columns that read it, where the user has left that part as bootstrap
 * wrote it. Gives what to record: the old facts while a change still waits, so that it is told again.
 */
export function mergeField(merge: Merge, field: OfferedField, seen: SeenField | undefined): SeenField {
  const now = seenField(field.facts);
  const isTaken = merge.takes(now.name, ...field.readers.map(({ name }) => name));
  if (!isTaken && (!seen || isDeepStrictEqual(JSON.parse(JSON.stringify(now)), seen))) return now;
  const types = field.readers.map((column) => {
    const type = mergeType(merge, field, column, seen);
    const isRead = type === undefined || column.masked || mergeSettings(merge, field, column, seen, isTaken);
    const others = [mergeRequired(merge, now, column, seen), mergeWords(merge, now, column, seen)];
    return isRead && others.every(Boolean) ? type : undefined;
  });
  if (types.includes(undefined)) return seen ?? now;
  const [type = seen?.type ?? now.type] = types;
  // A marker or a pattern that today's values do not show is still known.
  const properties = seen?.properties || now.properties ? { ...seen?.properties, ...now.properties } : undefined;
  return { ...now, type, properties: isTaken ? now.properties : properties };
}

/** Whether a new setting only lets in what was a violation, and reads every earlier value as before. */
function isHarmless(name: string, value: unknown, { type }: Column): boolean {
  if (name === 'das.decimal_mark') return value === '.' || type.kind === 'integer';
  return name === 'das.sparse' || name === 'das.format';
}

function mergeSettings(
  merge: Merge,
  { facts }: OfferedField,
  column: Column,
  seen: SeenField | undefined,
  isTaken: boolean,
) {
  const path = merge.pathOf(column);
  const results = Object.entries(facts.properties ?? {}).map(([name, value]) => {
    const [before, own] = [seen?.properties?.[name], merge.setting(path, name)];
    if (name === 'das.path' || isDeepStrictEqual(own, value)) return true;
    const change = `${column.name} has ${name}: ${JSON.stringify(value)}`;
    if (isTaken) return merge.apply(change, () => merge.set(path, name, value));
    // How a date is spelled is nothing to a column that keeps it as text.
    const isMoot = name !== 'das.sparse' && !isSameKind(column.type, facts.type);
    if (isMoot || isDeepStrictEqual(before, value)) return true;
    if (name === 'das.null_values') {
      const known: unknown[] = [before ?? [], own ?? []].flat();
      const markers = [value].flat().filter((marker) => !known.includes(marker));
      const told = `${column.name} reads ${markers.map((marker) => JSON.stringify(marker)).join(', ')} as NULL`;
      return markers.length === 0 || merge.apply(told, () => merge.extend([path], name, markers));
    }
    if (!isDeepStrictEqual(own, before) || [value].flat().every((one) => [own].flat().includes(one))) return true;
    if (own === undefined && isHarmless(name, value, column) && !merge.contract.key.includes(column))
      return merge.apply(change, () => merge.set(path, name, value));
    const message = `${facts.name} now needs ${name}: ${JSON.stringify(value)}, which would change how values are read`;
    merge.leave(message, `${merge.taking(facts.name)} writes it`, column.place);
    return false;
  });
  return results.every(Boolean);
}

/** It is never tightened: the history may hold NULLs. */
function mergeRequired(merge: Merge, now: SeenField, column: Column, seen: SeenField | undefined): boolean {
  if (!seen?.required || now.required || !column.required || merge.contract.key.includes(column)) return true;
  return merge.apply(`${column.name} is no longer required`, () =>
    merge.text.set(merge.pathOf(column), 'required', false),
  );
}

function mergeWords(merge: Merge, now: SeenField, column: Column, seen: SeenField | undefined): boolean {
  const path = merge.pathOf(column);
  const words = [
    ['businessName', seen?.label, now.label],
    ['description', seen?.description, now.description],
  ] as const;
  return words
    .filter(([key, before, after]) => after && after !== before && merge.text.get([...path, key]) === before)
    .map(([key, , after]) =>
      merge.apply(`${column.name} has the source's new ${key}`, () => merge.text.set(path, key, after)),
    )
    .every(Boolean);
}
