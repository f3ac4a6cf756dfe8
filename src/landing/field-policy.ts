import { createHmac } from 'node:crypto';
import type { Column, Contract } from '../model/contract.ts';
import { remembered } from '../model/deliveries.ts';
import { foldHeader, matchFields } from '../model/fields.ts';
import type { Load } from '../model/load.ts';
import { abridged, nearest } from '../model/names.ts';
import { columnsRead } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import type { Fates, FieldFate, Rewrite } from '../model/source.ts';
import { NestedExclusions, nearMiss } from './nested-exclusions.ts';

export const MASK_KEY = 'DAS_MASK_KEY';

export const maskOf = (value: string, key = '') => createHmac('sha256', key).update(value).digest('hex');

export interface FieldPolicy {
  fates: Fates;
  /** All that decides which fields land, and how. It holds no secret. */
  summary: object;
  nested: NestedExclusions;
}

export function refuseKeylessMask(id: string, columns: Column[], maskKey: string | undefined): void {
  const masked = columns.find((column) => column.masked);
  if (!masked || maskKey) return;
  throw failure('missingVariable', `${id}: das.mask needs ${MASK_KEY}, which is not set`, {
    place: masked.place,
    help: 'set it to a long random text, and keep it: another key gives other values',
  });
}

/** Applies `das.land`, `das.exclude` and `das.mask`, which act before anything is written. */
export function fieldPolicy(contract: Contract, maskKey: string | undefined, loads: readonly Load[] = []): FieldPolicy {
  const columns = columnsRead(contract);
  refuseKeylessMask(contract.id, columns, maskKey);
  const masked = columns.filter((column) => column.masked);
  const excluded = new Set(contract.exclude.map(foldHeader));
  const nested = new NestedExclusions(contract);
  const named = new Set(masked.length ? columns.flatMap((column) => column.fields).map(foldHeader) : []);
  const landedBefore = masked.length ? fieldsLanded(loads) : undefined;
  const isNew = (field: string) => !named.has(foldHeader(field)) && !landedBefore?.has(foldHeader(field));

  const fates = (fields: readonly string[], typedByPeople: boolean, inRecord = fields): FieldFate[] => {
    const matches = matchFields(columns, fields, typedByPeople);
    const read = new Set(matches.flat());
    const isStranger = (field: string) =>
      contract.land !== 'contract' && !read.has(field) && !excluded.has(foldHeader(field));
    const masks = new Map<string, FieldFate>();
    for (const column of masked) {
      const own = matches[columns.indexOf(column)] ?? [];
      if (own.length === 0 && !column.sparse) throw lacksMasked(contract, column);
      // A former name that the source still sends beside the new one holds the same secret.
      const names = new Set(column.fields.map(foldHeader));
      const holders = fields.filter(
        (field) => own.includes(field) || (!read.has(field) && names.has(foldHeader(field))),
      );
      for (const field of holders) masks.set(field, masking(column, typedByPeople, maskKey));
      if (holders.some((field) => inRecord.includes(field))) continue;
      const newcomers = inRecord.filter((field) => isStranger(field) && isNew(field));
      if (newcomers.length > 0) throw mayBeMasked(contract, column, newcomers);
    }
    const flat = contract.exclude.filter((name) => !nested.leadsInto(name, fields));
    if (flat.length > 0) refuseNearMisses(contract, flat, fields, fields.filter(isStranger));
    const lands = (field: string) => read.has(field) || isStranger(field);
    nested.check(fields, fields.filter(lands));
    return fields.map((field) => (lands(field) ? (masks.get(field) ?? nested.pruning(field) ?? 'keep') : 'drop'));
  };
  fates.hidesSome = masked.length > 0 || excluded.size > 0 || contract.land === 'contract';

  const summary = {
    exclude: [...contract.exclude].sort(),
    only: contract.land === 'contract' ? columns.flatMap((column) => column.fields).sort() : undefined,
    masked: masked.length
      ? { fields: masked.flatMap((column) => column.fields).sort(), key: maskOf(MASK_KEY, maskKey) }
      : undefined,
  };
  return { fates, summary, nested };
}

function fieldsLanded(loads: readonly Load[]): Set<string> {
  const fields = remembered(loads).flatMap(({ manifest }) => manifest.slices.flatMap((receipt) => receipt.fields));
  return new Set([...new Set(fields)].map(foldHeader));
}

function masking({ reading }: Column, typedByPeople: boolean, maskKey: string | undefined): Rewrite {
  return (value) => {
    const text = (reading.trim ?? typedByPeople) ? value.trim() : value;
    return (typedByPeople && text === '') || reading.nullValues.includes(text) ? null : maskOf(text, maskKey);
  };
}

const lacksMasked = ({ id }: Contract, { fields, place }: Column) =>
  failure('missingField', `${id}: the source has no field ${fields[0]} to mask; nothing was landed`, {
    place,
    help: 'under a new name it would land in the clear: add that name to das.aliases. If records may leave it out, set das.sparse',
  });

/** A name tells nothing of what a field holds, so any that comes in the place of a masked one may be that one. */
const mayBeMasked = ({ id }: Contract, { name, fields, place }: Column, newcomers: string[]) =>
  failure(
    'missingField',
    `${id}: a record lacks the masked field ${fields[0]}, and has the new ${abridged(newcomers)}; nothing was landed`,
    {
      place,
      help: `if ${fields[0]} was renamed, add its new name to das.aliases on ${name}. Give any other new field a column, or put it in das.exclude; or set das.land: contract`,
    },
  );

/** An excluded field may leave the source. If one much like it is about to land, it was misspelt or renamed. */
function refuseNearMisses(contract: Contract, names: string[], fields: readonly string[], strangers: string[]): void {
  const present = new Set(fields.map(foldHeader));
  for (const name of names.filter((excluded) => !present.has(foldHeader(excluded)))) {
    const similar = nearest(name, strangers);
    if (similar !== undefined) throw nearMiss(contract, name, similar);
  }
}
