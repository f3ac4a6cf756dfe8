import { isNamedLikeSecret, uniqueNames } from '../src/model/names.ts';
import type { ResourceFacts } from '../src/model/source.ts';
import { storableFields } from './contract-fields.ts';
import { asProperties, property } from './contract-property.ts';
import { Remarked, yamlText } from './yaml-text.ts';

/** All that ODCS allows in a relationship. */
const REFERENCE = /^[A-Za-z_]\w*\.[A-Za-z_]\w*$/;

export interface ForeignKey {
  fields: string[];
  table: string;
  columns: string[];
}

export interface ContractDraft {
  source: string;
  resource: string;
  /** The source's own name for it. */
  physicalName: string;
  facts: ResourceFacts;
  columns: Columns;
  /** The foreign keys whose target has a contract, with the target in that contract's names. */
  foreignKeys: ForeignKey[];
}

export interface Columns {
  /** The column that each field becomes. An excluded field has none. */
  names: Map<string, string>;
  /** Text fields and nested members named like a password or token. They never land, unless the key needs them. */
  excluded: string[];
}

export function columnsOf({ fields, key, nestedSecrets = [] }: ResourceFacts): Columns {
  const secret = fields.filter(
    ({ name, type }) => type.kind === 'text' && isNamedLikeSecret(name) && !key.includes(name),
  );
  const excluded = secret.length < fields.length ? secret.map(({ name }) => name) : [];

  const kept = fields.map(({ name }) => name).filter((name) => !excluded.includes(name));
  const names = uniqueNames(kept, 'column');
  return {
    names: new Map(kept.map((field, index) => [field, names[index] ?? ''])),
    excluded: [...excluded, ...nestedSecrets],
  };
}

/** An ODCS v3.1.0 contract for what a source says of one resource. */
export function contractYaml({ source, resource, physicalName, facts, columns, foreignKeys }: ContractDraft): string {
  const { names, excluded } = columns;
  const fields = storableFields(facts).filter(({ name }) => names.has(name));
  const columnOf = (field: string) => names.get(field) ?? '';
  const key = facts.key.every(columnOf) ? facts.key : [];

  const references = foreignKeys
    .filter((foreignKey) => foreignKey.fields.every(columnOf))
    .map(({ fields: own, table, columns }) => ({
      from: own.map((field) => `${resource}.${columnOf(field)}`),
      to: columns.map((column) => `${table}.${column}`),
    }));
  const expressible = references.filter(({ from, to }) => [...from, ...to].every((end) => REFERENCE.test(end)));
  const relationships = expressible.map(({ from, to }) => ({
    type: 'foreignKey',
    ...(from.length > 1 ? { from, to } : { from: from[0], to: to[0] }),
  }));

  const remarks = [
    ...(key.length
      ? []
      : ['No key: a changed row shows as one deleted and one new. Set primaryKey: true on what identifies a row.']),
    ...references
      .filter((reference) => !expressible.includes(reference))
      .map(({ from, to }) => `${from} refers to ${to}, names that an ODCS relationship cannot hold.`),
  ];

  const settings: unknown[] = asProperties({
    ...(facts.specRef && { 'das.spec_ref': facts.specRef }),
    ...facts.properties,
  });
  if (excluded.length > 0)
    settings.push(
      new Remarked(['Named like secrets, so they never land.'], { property: 'das.exclude', value: excluded }),
    );
  const cursor = key.length ? facts.cursorCandidates.map(columnOf).find(Boolean) : undefined;
  const hint = [
    `If every change sets ${cursor}, this reads only the changed rows:`,
    '- property: das.cursor',
    `  value: ${cursor}`,
  ];

  const contract = yamlText({
    apiVersion: 'v3.1.0',
    kind: 'DataContract',
    id: `${source}.${resource}`,
    name: physicalName,
    version: '1.0.0',
    status: 'active',
    schema: [
      new Remarked(remarks, {
        name: resource,
        physicalName,
        businessName: facts.label,
        physicalType: facts.kind,
        description: facts.description,
        properties: fields.map((field) =>
          property(field, columnOf(field.name), key.indexOf(field.name) + 1, key.length),
        ),
        relationships: relationships.length ? relationships : undefined,
      }),
    ],
    customProperties: settings,
  });
  return cursor ? contract + yamlText([new Remarked(hint)], '  ') : contract;
}
