import { Document, isMap, isSeq } from 'yaml';
import { logicalTypeOf, typeName } from '../src/model/column-type.ts';
import { isNamedLikeSecret, uniqueNames } from '../src/model/names.ts';
import type { FieldFacts, ResourceFacts } from '../src/model/source.ts';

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
  /** The foreign keys whose target has a contract, with the target in that contract's names. */
  foreignKeys: ForeignKey[];
}

/** Text fields named like a password or token. They never land, unless the key needs them. */
export function secretFields({ fields, key }: ResourceFacts): string[] {
  const secret = fields.filter(
    ({ name, type }) => type.kind === 'text' && isNamedLikeSecret(name) && !key.includes(name),
  );
  return secret.length < fields.length ? secret.map(({ name }) => name) : [];
}

/** The column that each field becomes. An excluded field has none. */
export function columnNames(facts: ResourceFacts): Map<string, string> {
  const excluded = secretFields(facts);
  const fields = facts.fields.map(({ name }) => name).filter((name) => !excluded.includes(name));
  const names = uniqueNames(fields, 'column');
  return new Map(fields.map((field, index) => [field, names[index] ?? '']));
}

const asProperties = (values: Record<string, unknown>) =>
  Object.entries(values).map(([property, value]) => ({ property, value }));

/** A comment that a name from the source cannot break out of. */
const comment = (...lines: string[]) =>
  lines.map((line) => ` ${line.replace(/[\p{Cc}\u2028\u2029]/gu, ' ')}`).join('\n');

function property({ name: field, type, required, description, properties }: FieldFacts, name: string, key: string[]) {
  const position = key.indexOf(field) + 1;
  const maxLength = type.kind === 'text' ? type.maxLength : undefined;
  return {
    name,
    physicalName: field,
    logicalType: logicalTypeOf(type),
    physicalType: maxLength === undefined ? typeName(type) : 'varchar',
    logicalTypeOptions: maxLength === undefined ? undefined : { maxLength },
    items: type.kind === 'list' ? { logicalType: logicalTypeOf(type.element) } : undefined,
    description,
    required: required || position > 0 || undefined,
    primaryKey: position > 0 || undefined,
    primaryKeyPosition: position > 0 && key.length > 1 ? position : undefined,
    customProperties: properties && asProperties(properties),
  };
}

/** An ODCS v3.1.0 contract for what a source says of one resource. */
export function contractYaml({ source, resource, physicalName, facts, foreignKeys }: ContractDraft): string {
  const excluded = secretFields(facts);
  const names = columnNames(facts);
  const fields = facts.fields.filter(({ name }) => names.has(name));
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

  const settings = { ...(facts.specRef && { 'das.spec_ref': facts.specRef }), ...facts.properties };
  const document = new Document(
    {
      apiVersion: 'v3.1.0',
      kind: 'DataContract',
      id: `${source}.${resource}`,
      name: physicalName,
      version: '1.0.0',
      status: 'active',
      schema: [
        {
          name: resource,
          physicalName,
          physicalType: facts.kind,
          description: facts.description,
          properties: fields.map((field) => property(field, columnOf(field.name), key)),
          relationships: relationships.length ? relationships : undefined,
        },
      ],
      customProperties: asProperties({
        ...settings,
        ...(excluded.length > 0 && { 'das.exclude': excluded }),
      }),
    },
    // Other tools read contracts as YAML 1.1, where a bare `no` or `on` is a boolean.
    { compat: 'yaml-1.1', aliasDuplicateObjects: false },
  );

  const remarkOn = (path: (string | number)[], ...lines: string[]) => {
    const node = document.getIn(path, true);
    if (isMap(node) && lines.length > 0) node.commentBefore = comment(...lines);
  };
  fields.forEach(({ remark }, index) => {
    if (remark) remarkOn(['schema', 0, 'properties', index], remark);
  });
  remarkOn(
    ['schema', 0],
    ...(key.length
      ? []
      : ['No key: a changed row shows as one deleted and one new. Set primaryKey: true on what identifies a row.']),
    ...references
      .filter((reference) => !expressible.includes(reference))
      .map(({ from, to }) => `${from} refers to ${to}, names that an ODCS relationship cannot hold.`),
  );
  remarkOn(['customProperties', Object.keys(settings).length], 'Named like secrets, so they never land.');
  const cursor = key.length ? facts.cursorCandidates.map(columnOf).find(Boolean) : undefined;
  const properties = document.get('customProperties', true);
  if (cursor && isSeq(properties)) {
    properties.comment = comment(
      `If every change sets ${cursor}, this reads only the changed rows:`,
      '- property: das.cursor',
      `  value: ${cursor}`,
    );
  }
  return document.toString({ lineWidth: 0 });
}
