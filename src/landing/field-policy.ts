import { createHmac } from 'node:crypto';
import type { Contract } from '../model/contract.ts';
import { foldHeader, matchFields } from '../model/fields.ts';
import { pathSteps, withoutMembers } from '../model/json.ts';
import { nearest } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import type { FieldFate, ReadRequest, Rewrite } from '../model/source.ts';

export const MASK_KEY = 'DAS_MASK_KEY';

export interface FieldPolicy {
  fates: ReadRequest['fates'];
  /** All that decides which fields land, and how. It holds no secret. */
  summary: object;
}

/** Applies `das.land`, `das.exclude` and `das.mask`, which act before anything is written. */
export function fieldPolicy(contract: Contract, maskKey: string | undefined): FieldPolicy {
  const masked = contract.columns.filter((column) => column.masked);
  if (masked[0] && !maskKey) {
    throw failure('missingVariable', `${contract.id}: das.mask needs ${MASK_KEY}, which is not set`, {
      place: masked[0].place,
      help: 'set it to a long random text, and keep it: another key gives other values',
    });
  }
  const mask = (value: string) =>
    createHmac('sha256', maskKey ?? '')
      .update(value)
      .digest('hex');
  const excluded = new Set(contract.exclude.map(foldHeader));

  const fates: FieldPolicy['fates'] = (fields, typedByPeople) => {
    const matches = matchFields(contract.columns, fields, typedByPeople);
    const read = new Set(matches.flat());
    const masks = new Map<string, FieldFate>();
    contract.columns.forEach((column, index) => {
      if (!column.masked) return;
      if (!matches[index]?.length && !column.sparse) {
        throw failure(
          'missingField',
          `${contract.id}: the source has no field ${column.fields[0]} to mask; nothing was landed`,
          {
            place: column.place,
            help: 'under a new name it would land in the clear: add that name to das.aliases',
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
      refuseNearMisses(contract, fields, strangers);
    }
    return fields.map((field) => {
      const dropped = !read.has(field) && (contract.land === 'contract' || excluded.has(foldHeader(field)));
      return dropped ? 'drop' : (masks.get(field) ?? pruning(contract, field) ?? 'keep');
    });
  };
  fates.hidesSome = masked.length > 0 || excluded.size > 0 || contract.land === 'contract';

  const summary = {
    exclude: [...contract.exclude].sort(),
    only: contract.land === 'contract' ? contract.columns.flatMap((column) => column.fields).sort() : undefined,
    masked: masked.length
      ? { fields: masked.flatMap((column) => column.fields).sort(), key: mask(MASK_KEY) }
      : undefined,
  };
  return { fates, summary };
}

/** For `das.exclude: [login.password]`, what takes `password` out of the JSON in the field `login`. */
function pruning({ exclude }: Contract, field: string): Rewrite | undefined {
  const paths = exclude
    .map((name) => pathSteps(name).map(foldHeader))
    .filter(([first, second]) => second !== undefined && first === foldHeader(field))
    .map((steps) => JSON.stringify(steps.slice(1)));
  if (paths.length === 0) return undefined;
  const prune = (text: string) => {
    if (!/^\s*[[{]/.test(text)) return text;
    try {
      JSON.parse(text);
    } catch {
      throw failure(
        'unreadable',
        `das.exclude leads into ${field}, which holds JSON that is not valid; nothing was landed`,
      );
    }
    return withoutMembers(text, (path) => paths.includes(JSON.stringify(path.map(foldHeader))));
  };
  return Object.assign(prune, { prunes: true });
}

/** An excluded field may leave the source. If one much like it is about to land, it was misspelt or renamed. */
function refuseNearMisses({ id, file, exclude }: Contract, fields: readonly string[], strangers: string[]): void {
  const present = new Set(fields.map(foldHeader));
  const isPresent = (name: string) => [name, pathSteps(name)[0] ?? name].some((form) => present.has(foldHeader(form)));
  for (const name of exclude.filter((excluded) => !isPresent(excluded))) {
    const similar = nearest(name, strangers);
    if (similar === undefined) continue;
    throw failure('missingField', `${id}: the source has no field ${name} to exclude; nothing was landed`, {
      place: file,
      help: `if ${similar} is meant, write that in das.exclude; if not, take ${name} out of it`,
    });
  }
}
