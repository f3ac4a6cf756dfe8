import { type Generator, NOTICE } from '../generator.ts';
import { bySource, type Relation, relationsOf } from '../relations.ts';
import { docComment, propertyName } from './code-text.ts';
import { type Bounds, type Field, fieldOf, type Shape, VALID_TO, VERSION_FIELDS } from './shape.ts';

/** The constants that a file's schemas share. It declares only those that it uses. */
type Shared = Map<string, string>;

const TEXT = `(least: number, most: number) =>
  z.string().refine((value) => {
    const characters = Array.from(value).length;
    return characters >= least && characters <= most;
  }, \`must have \${least} to \${most} characters\`)`;
const DISTINCT = '(items: unknown[]) => new Set(items.map((item) => JSON.stringify(item))).size === items.length';
const METHODS = {
  minimum: 'gte',
  exclusiveMinimum: 'gt',
  maximum: 'lte',
  exclusiveMaximum: 'lt',
  multipleOf: 'multipleOf',
};

const call = (method: string, limit: number | undefined) => (limit === undefined ? '' : `.${method}(${limit})`);
const bounded = (bounds: Bounds) =>
  Object.entries(METHODS)
    .map(([bound, method]) => call(method, bounds[bound as keyof Bounds]))
    .join('');
const regex = (pattern: string) => `new RegExp(${JSON.stringify(pattern)}, "u")`;

function shapeText(shape: Shape, shared: Shared, indent: string): string {
  const share = (name: string, code: () => string) => {
    if (!shared.has(name)) shared.set(name, code());
    return name;
  };
  switch (shape.type) {
    case 'boolean':
      return 'z.boolean()';
    case 'integer':
      return `z.number().int()${bounded(shape.bounds)}`;
    case 'number': {
      const words = shape.words.length ? `.or(z.enum(${JSON.stringify(shape.words)}))` : '';
      return `z.number()${bounded(shape.bounds)}${words}`;
    }
    case 'string': {
      const { spelling, patterns, minLength = 0, maxLength = Infinity } = shape;
      if (spelling)
        return share(spelling.name, () => `z.string().regex(${regex(spelling.pattern)}, "is no ${spelling.name}")`);
      const isLimited = minLength > 0 || maxLength < Infinity;
      const text = isLimited ? `${share('text', () => TEXT)}(${minLength}, ${maxLength})` : 'z.string()';
      return text + patterns.map((pattern) => `.regex(${regex(pattern)})`).join('');
    }
    case 'array': {
      const distinct = shape.uniqueItems ? `.refine(${share('distinct', () => DISTINCT)}, "repeats an item")` : '';
      return `z.array(${fieldText(shape.item, shared, indent)})${call('min', shape.minItems)}${call('max', shape.maxItems)}${distinct}`;
    }
    case 'object':
      return `z.strictObject({\n${entries(shape.members, shared, `${indent}  `)}${indent}})`;
  }
}

const fieldText = ({ shape, nullable }: Field, shared: Shared, indent: string) =>
  shapeText(shape, shared, indent) + (nullable ? '.nullable()' : '');

function entries(fields: Field[], shared: Shared, indent = '  ', suffix = ''): string {
  const entry = (field: Field) =>
    `${docComment([field.description], indent)}${indent}${propertyName(field.name)}: ${fieldText(field, shared, indent)}${suffix},\n`;
  return fields.map(entry).join('');
}

function rowSchema({ schema, table, typeName, description, columns }: Relation, shared: Shared): string {
  return `${docComment([`A row of ${schema}.${table}.`, description])}export const ${typeName}Row = z.strictObject({
${entries(columns.map(fieldOf), shared)}  ...version,
});
export type ${typeName}Row = z.infer<typeof ${typeName}Row>;
`;
}

export const generate: Generator = (tables) =>
  bySource(relationsOf(tables)).map(([source, relations]) => {
    const shared: Shared = new Map();
    const version = entries([...VERSION_FIELDS, VALID_TO], shared, '  ', '.optional()');
    const schemas = relations.map((relation) => rowSchema(relation, shared));
    const constants = [...shared].map(([name, code]) => `const ${name} = ${code};\n`).sort();
    const head = `// ${NOTICE}\nimport { z } from "zod";\n\n${constants.join('')}
/** What \`SELECT *\` adds to a row. */\nconst version = {\n${version}};\n`;
    return { path: `${source}.zod.ts`, text: [head, ...schemas].join('\n') };
  });
