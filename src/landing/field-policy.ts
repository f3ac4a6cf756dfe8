import { createHmac } from 'node:crypto';
import type { Contract } from '../model/contract.ts';
import { foldHeader, matchFields } from '../model/fields.ts';
import { nearest } from '../model/names.ts';
import { columnsRead } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import type { FieldFate, ReadRequest } from '../model/source.ts';
import { NestedExclusions, nearMiss } from './nested-exclusions.ts';

export const MASK_KEY = 'DAS_MASK_KEY';

export const maskOf = (value: string, key = '') => createHmac('sha256', key).update(value).digest('hex');

export interface FieldPolicy {
  fates: ReadRequest['fates'];
  /** All that decides which fields land, and how. It holds no secret. */
  summary: object;
  nested: NestedExclusions;
}

/** Applies `das.land`, `das.exclude` and `das.mask`, which act before anything is written. */
export function fieldPolicy(contract: Contract, maskKey: string | undefined): FieldPolicy {
  const columns = columnsRead(contract);
  const masked = columns.filter((column) => column.masked);
  if (masked[0] && !maskKey) {
    throw failure('missingVariable', `${contract.id}: das.mask needs ${MASK_KEY}, which is not set`, {
      place: masked[0].place,
      help: 'set it to a long random text, and keep it: another key gives other values',
    });
  }
  const mask = (value: string) => maskOf(value, maskKey);
  const excluded = new Set(contract.exclude.map(foldHeader));
  const nested = new NestedExclusions(contract);

  const fates: FieldPolicy['fates'] = (fields, typedByPeople) => {
    const matches = matchFields(columns, fields, typedByPeople);
    const read = new Set(matches.flat());
    const masks = new Map<string, FieldFate>();
    columns.forEach((column, index) => {
      if (!column.masked) return;
      if (!matches[index]?.length && !column.sparse) {
        throw failure(
          'missingField',
          `${contract.id}: the source has no field ${column.fields[0]} to mask; nothing was landed`,
          {
            place: column.place,
            help: 'under a new name it would land in the clear: add that name to das.aliases. If records may leave it out, set das.sparse',
          },
        );
      }
      const hide = (value: string) => {
        const text = (column.reading.trim ?? typedByPeople) ? value.trim() : value;
        return (typedByPeople && text === '') || column.reading.nullValues.includes(text) ? null : mask(text);
      };
      // A former name that the source still sends beside the new one holds the same secret.
      const names = new Set(column.fields.map(foldHeader));
      for (const field of fields) {
        if (matches[index]?.includes(field) || (names.has(foldHeader(field)) && !read.has(field)))
          masks.set(field, hide);
      }
    });
    if (contract.land !== 'contract') {
      const strangers = fields.filter((field) => !read.has(field) && !excluded.has(foldHeader(field)));
      const flat = contract.exclude.filter((name) => !nested.leadsInto(name, fields));
      refuseNearMisses(contract, flat, fields, strangers);
    }
    const lands = (field: string) =>
      read.has(field) || (contract.land !== 'contract' && !excluded.has(foldHeader(field)));
    nested.check(fields, fields.filter(lands));
    return fields.map((field) => (lands(field) ? (masks.get(field) ?? nested.pruning(field) ?? 'keep') : 'drop'));
  };
  fates.hidesSome = masked.length > 0 || excluded.size > 0 || contract.land === 'contract';

  const summary = {
    exclude: [...contract.exclude].sort(),
    only: contract.land === 'contract' ? columns.flatMap((column) => column.fields).sort() : undefined,
    masked: masked.length
      ? { fields: masked.flatMap((column) => column.fields).sort(), key: mask(MASK_KEY) }
      : undefined,
  };
  return { fates, summary, nested };
}

/** An excluded field may leave the source. If one much like it is about to land, it was misspelt or renamed. */
function refuseNearMisses(contract: Contract, names: string[], fields: readonly string[], strangers: string[]): void {
  const present = new Set(fields.map(foldHeader));
  for (const name of names.filter((excluded) => !present.has(foldHeader(excluded)))) {
    const similar = nearest(name, strangers);
    if (similar !== undefined) throw nearMiss(contract, name, similar);
  }
}
