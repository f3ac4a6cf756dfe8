import { columnsOf, contractYaml } from '../../../generators/contract.ts';
import type { Column, Contract } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import { columnsRead } from '../../model/nested.ts';
import type { FieldFacts, ResourceFacts } from '../../model/source.ts';
import { documentOf, listed, type YamlMap } from '../../workspace/odcs/outline.ts';
import { contractIn } from '../../workspace/read-contract.ts';
import { YamlFile } from '../../workspace/yaml-file.ts';

/** One of the source's fields, as a bootstrap of today would write it. */
export interface OfferedField {
  facts: FieldFacts;
  property: YamlMap;
  column: Column;
  /** The contract's columns that read just this value. */
  readers: Column[];
  /** A column reads it, a part of it, or what holds it. */
  isUsed: boolean;
}

export interface Offered {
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
  const { source, resource, physicalName } = contract;
  // Keys and dates are the contract's own affair, and may name a field that this reading lacks.
  const bare = { ...facts, properties: undefined, cursorCandidates: [] };
  const text = contractYaml({ source, resource, physicalName, facts: bare, columns, foreignKeys: [] });
  const file = new YamlFile('', contract.file, 'badContract', { text });
  const fresh = contractIn(file, source, resource).columns;
  const properties = listed(documentOf(file.value), 'schema').flatMap((table) => listed(table, 'properties'));

  const own = columnsRead(contract);
  const names = [...new Set([...fresh.map(({ fields }) => fields[0]), ...columns.excluded])];
  const matches = matchFields(own, names, facts.kind === 'file');
  const byField = new Map<string, Column[]>();
  own.forEach((column, index) => {
    for (const field of new Set([...(matches[index] ?? []), ...column.fields]))
      byField.set(field, [...(byField.get(field) ?? []), column]);
  });
  const fields = facts.fields
    .filter(({ name }) => columns.names.has(name))
    .map((field, index): OfferedField => {
      const column = fresh[index] as Column;
      const related = (byField.get(column.fields[0]) ?? []).filter(
        ({ path }) => startsWith(path, column.path) || startsWith(column.path, path),
      );
      const readers = related.filter(({ path }) => path.length === column.path.length);
      return { facts: field, property: properties[index]?.keys ?? {}, column, readers, isUsed: related.length > 0 };
    });
  const injected = Object.keys(contract.specRef.inject ?? {});
  const orphans = own.filter(({ fields }, index) => !matches[index]?.length && !injected.includes(fields[0]));
  const isRead = (secret: string) =>
    byField.has(secret) || own.some(({ fields, path }) => [fields[0], ...path].join('.') === secret);
  return { fields, secrets: columns.excluded.filter((secret) => !isRead(secret)), orphans };
}
