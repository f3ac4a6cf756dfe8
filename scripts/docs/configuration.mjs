import { readFileSync } from 'node:fs';
import { anchorOf, code, link, page, prose, table } from './markdown.mjs';

const INTRODUCTION = `Every key of das's own files. [Workspace](workspace.md) says where the files lie and how variables are filled in, and
[Contracts](contracts.md) has the keys that ODCS defines. [Editors](contracts-in-git.md#completion-in-editors) show the
same descriptions. A key that is not listed is an error.`;

/** What has a section of its own. Where another key refers to one, it gets a link. */
const SECTIONS = [
  'das.schema.json#',
  'operation.schema.json#/definitions/alerts',
  'operation.schema.json#/definitions/schedules',
  'publish.schema.json#',
  'source.schema.json#',
  'store.schema.json#',
  'properties.schema.json#/definitions/contract',
  'properties.schema.json#/definitions/column',
  'spec-ref.schema.json#',
  'endpoint.schema.json#',
];

const TYPES = { string: 'text', object: 'map', array: 'list', integer: 'whole number', boolean: '`true`, `false`' };

/** The schema at an address, with every `$ref` replaced by what it names, under the keywords beside it. */
export function schemaAt(address) {
  const [file, pointer] = address.split('#');
  const text = readFileSync(new URL(`../../contracts-schema/${file}`, import.meta.url), 'utf8');
  const steps = pointer.split('/').slice(1);
  const found = steps.reduce((schema, step) => schema[step], JSON.parse(text));
  return JSON.parse(JSON.stringify(found), (_, value) => {
    if (!value?.$ref) return value;
    const [otherFile, otherPointer = ''] = value.$ref.split('#');
    const target = `${otherFile || file}#${otherPointer}`;
    // A contract's property holds properties.
    if (target === address) return { type: 'object', description: found.description };
    return { ...schemaAt(target), ...value, $ref: target };
  });
}

/** A map's keys. Where its `type` decides which it has, each is told with the types that have it. */
export function keysOf(schema) {
  const { properties = {}, required = [], allOf = [] } = schema.then ?? schema;
  const variants = allOf.flatMap(({ if: condition, then }) =>
    then ? { ...then, type: condition.properties.type.const } : [],
  );
  const all = [...variants.map((variant) => variant.properties), properties].flatMap(Object.entries);
  const schemas = Object.fromEntries(all.filter(([, value]) => value !== true));
  return Object.keys({ ...properties, ...schemas }).map((name) => {
    const having = variants.filter((variant) => name in variant.properties);
    const needing = having.filter((variant) => variant.required?.includes(name));
    const types = (some) => some.map(({ type }) => code(type)).join(', ');
    const notes = [
      required.includes(name) && 'Required.',
      needing.length > 0 && `Required by ${types(needing)}.`,
      needing.length < having.length &&
        having.length < variants.length &&
        `Optional for ${types(having.filter((variant) => !needing.includes(variant)))}.`,
    ];
    return { name, schema: schemas[name], notes: notes.filter(Boolean) };
  });
}

function valuesOf({ enum: allowed, type = [], minimum, maximum, then, else: otherwise }) {
  if (then) return `${valuesOf(then)}, ${valuesOf(otherwise)}`;
  if (allowed) return allowed.map(code).join(', ');
  const kinds = [type].flat().flatMap((name) => (name === 'null' ? [] : (TYPES[name] ?? name)));
  const [least, most] = [minimum, maximum].map((bound) => bound?.toLocaleString('en-US'));
  return kinds.join(' or ') + (least ? ` from ${least}` : '') + (most ? ` up to ${most}` : '');
}

function rowsOf(map, prefix = '') {
  return keysOf(map.items ?? map).flatMap(({ name, schema, notes }) => {
    // `target.credentials` repeats the keys of a bucket, and says so.
    if (schema.$ref?.startsWith('store.schema.json#/properties')) return [];
    const hasSection = SECTIONS.includes(schema.$ref);
    const values = hasSection ? link(schema.title, `#${anchorOf(schema.title)}`) : valuesOf(schema);
    const meaning = [...notes, prose(schema.description)].join(' ');
    const row = [code(prefix + name), values, 'default' in schema ? code(schema.default) : '', meaning];
    const isSchedule = schema.$ref?.endsWith('/schedule');
    return [row, ...(hasSection || isSchedule ? [] : rowsOf(schema, `${prefix}${name}${schema.items ? '[]' : ''}.`))];
  });
}

export function configurationPage() {
  const sections = SECTIONS.map(schemaAt).flatMap((schema) => [
    `## ${schema.title}`,
    prose(schema.description ?? ''),
    table(['Key', 'Takes', 'Default', 'Meaning'], rowsOf(schema)),
  ]);
  return page('Configuration', 'contracts-schema', [INTRODUCTION, ...sections]);
}
