import { typeName } from '../../src/model/column-type.ts';
import { type Generator, NOTICE } from '../generator.ts';
import { bySource, type Relation, relationsOf } from '../relations.ts';
import { docComment, propertyName } from './code-text.ts';
import { type Field, fieldOf, type Shape, VALID_TO, VERSION_FIELDS } from './shape.ts';

function shapeText(shape: Shape, indent: string): string {
  switch (shape.type) {
    case 'integer':
      return 'number';
    case 'number':
      return ['number', ...shape.words.map((word) => `"${word}"`)].join(' | ');
    case 'array':
      return `Array<${typeText(shape.item, indent)}>`;
    case 'object':
      return body(shape.members, indent);
    default:
      return shape.type;
  }
}

const typeText = ({ shape, nullable }: Field, indent: string) => shapeText(shape, indent) + (nullable ? ' | null' : '');

function body(fields: Field[], indent = ''): string {
  const inner = `${indent}  `;
  const lines = fields.map((field) => {
    const { name, type, shape, description } = field;
    const spelledAs = shape.type === 'string' && type.kind !== 'text' ? `\`${typeName(type)}\`` : undefined;
    return `${docComment([description, spelledAs], inner)}${inner}${propertyName(name)}: ${typeText(field, inner)};\n`;
  });
  return `{\n${lines.join('')}${indent}}`;
}

function rowType({ schema, table, typeName, description, columns }: Relation): string {
  const comment = docComment([`A row of ${schema}.${table}.`, description]);
  return `${comment}export interface ${typeName}Row ${body(columns.map(fieldOf))}\n`;
}

const SHARED = `// ${NOTICE}

/** What \`SELECT *\` adds to a row of a table or of its \`__current\`. */
export interface Version ${body(VERSION_FIELDS)}

/** What it adds to a row of \`__history\`. */
export interface HistoryVersion extends Version ${body([VALID_TO])}
`;

export const generate: Generator = (tables) =>
  bySource(relationsOf(tables)).map(([source, relations]) => ({
    path: `${source}.ts`,
    text: [SHARED, ...relations.map(rowType)].join('\n'),
  }));
