import { foldHeader } from '../../model/fields.ts';
import { abridged } from '../../model/names.ts';
import { columnsRead } from '../../model/nested.ts';
import { failure } from '../../model/problem.ts';
import type { ResourceFacts } from '../../model/source.ts';
import { type SeenField, type SeenResource, seenField, seenResource } from '../field-record.ts';
import { mergeField } from './changed-field.ts';
import type { Witness } from './first-load.ts';
import type { Merge } from './merge.ts';
import { addColumns, excludeSecrets, keepOut, settleGone } from './new-fields.ts';
import { type OfferedField, offeredFor } from './offered.ts';
import { heirsBetween } from './renames.ts';

export interface Past {
  /** Absent for a contract that was written by hand, or before there was a record. */
  seen?: SeenResource;
  had: Witness;
}

/** A three-way merge of the source as it was, the source as it is, and the contract. Gives what to record. */
export function mergeFields(merge: Merge, name: string, facts: ResourceFacts, { seen, had }: Past) {
  const { contract } = merge;
  const { fields, secrets, orphans } = offeredFor(contract, facts);
  if (orphans.length === columnsRead(contract).length && !fields.some((field) => merge.takes(field.facts.name))) {
    throw failure(
      'missingField',
      `the source has none of the contract's fields, but ${abridged(facts.fields.map(({ name }) => name))}`,
      {
        place: contract.file,
        help: 'check that it is the same resource; if all were renamed, set das.aliases',
      },
    );
  }
  const record = new Map(seen?.fields.map((field) => [field.name, field]));
  const earlier = earlierIn(record, facts);
  const isExcluded = (field: string) =>
    contract.exclude.some((excluded) => `${foldHeader(field)}.`.startsWith(`${foldHeader(excluded)}.`));

  const unread = fields.filter(({ isUsed, facts }) => !isUsed && !isExcluded(facts.name));
  const wasThere = (field: OfferedField) => (seen ? earlier(field.facts.name) !== undefined : had(field));
  const arrivals = unread.filter((field) => merge.takes(field.facts.name) || wasThere(field) === false);
  const undecided = unread.filter((field) => !arrivals.includes(field) && wasThere(field) === undefined);

  // With a record, a column that is not in it is the user's own, for a field that the source does not tell of.
  const known = new Set([...record.keys()].flatMap((field) => [field, field.split('.')[0] ?? '']).map(foldHeader));
  const gone = orphans.filter(
    ({ sparse, fields, path }) =>
      !sparse && (seen ? fields.some((field) => known.has(foldHeader(field))) : path.length === 0),
  );
  const heirsOf = heirsBetween(seen?.fields ?? [], facts.fields);
  const waiting = new Set(gone.flatMap((column) => settleGone(merge, column, [...arrivals, ...undecided], heirsOf)));
  const fresh = arrivals.filter((field) => !waiting.has(field));
  const inUse = new Set(
    [...facts.fields.map(({ name }) => name), ...columnsRead(contract).flatMap(({ fields }) => fields)].map(foldHeader),
  );
  const unwanted = [...record.keys()]
    .filter((field) => ![field, field.split('.')[0] ?? ''].some((name) => inUse.has(foldHeader(name))))
    .flatMap((field) => keepOut(merge, field, fresh, heirsOf));
  const added = fresh.filter((field) => !unwanted.includes(field));

  // Once an alias has settled a rename, the field carries on under its new name.
  const formerly = ({ readers }: OfferedField) =>
    seen?.fields.find(
      ({ name }) =>
        readers.some(({ fields }) => fields.includes(name)) && !facts.fields.some((now) => now.name === name),
    );
  // With no rows, the types are no more than a guess.
  const isTelling = !merge.isOfFiles || facts.rows !== 0;
  for (const field of fields.filter((one) => !waiting.has(one) && !added.includes(one))) {
    const before = earlier(field.facts.name) ?? formerly(field);
    record.set(
      before?.name ?? field.facts.name,
      isTelling ? mergeField(merge, field, before) : (before ?? seenField(field.facts)),
    );
  }
  if (addColumns(merge, added)) for (const { facts } of added) record.set(facts.name, seenField(facts));

  const newSecrets = secrets.filter(
    (secret) => !isExcluded(secret) && !earlier(secret) && !seen?.nestedSecrets?.includes(secret),
  );
  const isSafe = excludeSecrets(merge, newSecrets);
  const offered = new Set(fields.map((field) => field.facts));
  for (const secret of facts.fields.filter((field) => isSafe && !offered.has(field) && !earlier(field.name)))
    record.set(secret.name, seenField(secret));

  const unsure = undecided.filter((field) => !waiting.has(field)).map((field) => field.facts.name);
  if (unsure.length > 0) {
    const message = `nothing tells whether these fields are new or were taken out, so they stay out: ${abridged(unsure, 30)}`;
    merge.leave(message, `${merge.taking(unsure[0] ?? '')} adds one; from now on, new fields are known and added`);
  }
  // A file's key is a guess from its values.
  const isRekeyed = seen && !merge.isOfFiles && String(seen.key) !== String(facts.key);
  const isKeyOfContract =
    facts.key.length === contract.key.length &&
    contract.key.every(({ fields }) => fields.some((field) => facts.key.includes(field)));
  if (isRekeyed && !isKeyOfContract) {
    const message = `the source's key was ${seen.key.join(', ') || 'none'}, and is now ${facts.key.join(', ') || 'none'}`;
    merge.leave(message, 'another key is a breaking change: set primaryKey by hand, with a new major version');
  }
  const nested = [...new Set([...(seen?.nestedSecrets ?? []), ...((isSafe && facts.nestedSecrets) || [])])];
  const key = seen && !isRekeyed ? seen.key : facts.key;
  return {
    record: {
      ...seenResource(seen?.name ?? name, { ...facts, key, nestedSecrets: nested }),
      fields: [...record.values()],
    },
    leftOut: unread.filter((field) => !added.includes(field)).map((field) => field.facts.name),
  };
}

/** Finds a field in the record, also where only its case or spacing has changed. */
function earlierIn(record: Map<string, SeenField>, { fields }: ResourceFacts) {
  const [exact, present] = [new Map(record), new Set(fields.map(({ name }) => name))];
  const respelled = new Map(
    [...record].flatMap(([name, field]) => (present.has(name) ? [] : [[foldHeader(name), field]])),
  );
  return (name: string): SeenField | undefined => exact.get(name) ?? respelled.get(foldHeader(name));
}
