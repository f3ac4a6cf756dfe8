import { columnsOf } from '../../../generators/contract.ts';
import { storableFields } from '../../../generators/contract-fields.ts';
import type { Column, Contract } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import { pathSteps } from '../../model/json.ts';
import { columnsRead } from '../../model/nested.ts';
import type { FieldFacts, ResourceFacts } from '../../model/source.ts';

/** One of the source's fields, as a bootstrap of today would write it. */
export interface OfferedField {
  facts: FieldFacts;
  /** As a contract can hold it. */
  stored: FieldFacts;
  /** Where its value is: a field of the record, and the steps inside that. */
  field: string;
  path: string[];
  /** The contract's columns that read just this value. */
  readers: Column[];
  /** A column reads it, a part of it, or what holds it. */
  isUsed: boolean;
}

interface Offered {
  fields: OfferedField[];
  /** What is named like a secret. */
  secrets: string[];
  /** The contract's columns whose field the source does not have. */
  orphans: Column[];
}

const startsWith = (steps: string[], first: string[]) => first.every((step, index) => step === steps[index]);

/** Matches the source's fields with a contract's columns, by the rules of ingest. */
export function offeredFor(contract: Contract, facts: ResourceFacts): Offered {
  const columns = columnsOf(facts);
  const kept = storableFields(facts)
    .filter(({ name }) => columns.names.has(name))
    .map((stored) => {
      const given = stored.properties?.['das.path'];
      const [field = stored.name, ...path] = typeof given === 'string' ? pathSteps(given) : [];
      return { stored, field, path };
    });
  const byName = new Map(facts.fields.map((field) => [field.name, field]));

  const own = columnsRead(contract);
  const names = [...new Set([...kept.map(({ field }) => field), ...columns.excluded])];
  const matches = matchFields(own, names, facts.kind === 'file');
  const byField = new Map<string, Column[]>();
  own.forEach((column, index) => {
    for (const field of new Set([...(matches[index] ?? []), ...column.fields]))
      byField.set(field, [...(byField.get(field) ?? []), column]);
  });
  const fields = kept.map((one): OfferedField => {
    const related = (byField.get(one.field) ?? []).filter(
      ({ path }) => startsWith(path, one.path) || startsWith(one.path, path),
    );
    const readers = related.filter(({ path }) => path.length === one.path.length);
    return { ...one, facts: byName.get(one.stored.name) as FieldFacts, readers, isUsed: related.length > 0 };
  });
  const injected = Object.keys(contract.specRef.inject ?? {});
  const orphans = own.filter(({ fields }, index) => !matches[index]?.length && !injected.includes(fields[0]));
  const isRead = (secret: string) =>
    byField.has(secret) || own.some(({ fields, path }) => [fields[0], ...path].join('.') === secret);
  return { fields, secrets: columns.excluded.filter((secret) => !isRead(secret)), orphans };
}
