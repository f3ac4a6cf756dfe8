import { type Generator, NOTICE } from '../generator.ts';
import { relationsOf } from '../relations.ts';
import { type Field, fieldOf, VALID_TO, VERSION_FIELDS } from './shape.ts';

type Definitions = Record<string, object>;

function fieldSchema({ shape, nullable, description, type }: Field, definitions: Definitions): object {
  const head = { description, type: nullable ? [shape.type, 'null'] : shape.type };
  switch (shape.type) {
    case 'boolean':
      return head;
    case 'integer':
      return { ...head, ...shape.bounds };
    case 'number': {
      const number = { type: head.type, ...shape.bounds };
      return shape.words.length ? { description, anyOf: [number, { enum: shape.words }] } : { description, ...number };
    }
    case 'string': {
      const { spelling, minLength, maxLength } = shape;
      const [pattern, ...more] = shape.patterns;
      if (spelling) definitions[spelling.name] = { type: ['string', 'null'], pattern: spelling.pattern };
      const form = spelling && { $ref: `#/$defs/${spelling.name}` };
      return {
        ...{ ...head, minLength, maxLength, pattern },
        allOf: more.length ? more.map((other) => ({ pattern: other })) : undefined,
        ...form,
        contentMediaType: type.kind === 'json' ? 'application/json' : undefined,
      };
    }
    case 'array': {
      const { item, minItems, maxItems, uniqueItems } = shape;
      return { ...head, items: fieldSchema(item, definitions), minItems, maxItems, uniqueItems };
    }
    case 'object':
      return { ...head, ...objectSchema(shape.members, [], definitions) };
  }
}

function objectSchema(required: Field[], optional: Field[], definitions: Definitions): object {
  const properties = [...required, ...optional].map((field) => [field.name, fieldSchema(field, definitions)]);
  return {
    properties: Object.fromEntries(properties),
    required: required.map(({ name }) => name),
    additionalProperties: false,
  };
}

export const generate: Generator = (tables) =>
  relationsOf(tables).map(({ source, schema, table, stem, description, columns }) => {
    const $defs: Definitions = {};
    const row = {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      $comment: NOTICE,
      title: `${schema}.${table}`,
      description,
      type: 'object',
      ...objectSchema(columns.map(fieldOf), [...VERSION_FIELDS, VALID_TO], $defs),
      $defs,
    };
    return { path: `${source}/${stem}.schema.json`, text: `${JSON.stringify(row, null, 2)}\n` };
  });
