import { type ColumnType, rangeOf } from '../../model/column-type.ts';

/** An expression in Spark SQL, with the type that DuckDB gives its original. A bare NULL has none. */
export interface Term {
  sql: string;
  type?: ColumnType;
  /** The text of a string or a number that is written out. */
  constant?: string;
  /** The items of a list that is written out. */
  items?: Term[];
}

export const TEXT: ColumnType = { kind: 'text' };
export const BOOLEAN: ColumnType = { kind: 'boolean' };
export const BIGINT: ColumnType = { kind: 'integer', name: 'bigint' };
export const DOUBLE: ColumnType = { kind: 'double' };
export const JSON_TEXT: ColumnType = { kind: 'json' };
export const NULL: Term = { sql: 'NULL' };

/** What Spark cannot do exactly as DuckDB does. The message names it. */
export class Untranslatable extends Error {}

export function refuse(what: string): never {
  throw new Untranslatable(what);
}

/** Starts the message of a value that Spark refuses while it runs. */
export const REFUSAL = 'das refuses: ';

/** Stops the statement at a value for which Spark would not give DuckDB's result. */
export const refused = (what: string) => `raise_error(${quoted(REFUSAL + what)})`;

/** Whether pieces are too long for one line. Joining them to find out would copy them all. */
export const areLong = (pieces: string[]) => pieces.reduce((sum, piece) => sum + piece.length + 1, -1) > 100;

export const named = (name: string) => `\`${name.replaceAll('`', '``')}\``;

/** In ASCII, and with nothing that Spark's SQL driver takes for the end of a statement, a comment or a variable. */
export function quoted(text: string): string {
  const escaped = text
    .replaceAll('\\', '\\\\')
    .replace(/[^ -~]|[';]|\$(?=\{)/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `'${escaped}'`;
}

/** The SQL driver splits its input without regard to backticks, and does not look into a string. */
export const inOnePiece = (statement: string) => `EXECUTE IMMEDIATE ${quoted(statement)}`;

const INTEGERS = { TINYINT: 7n, SMALLINT: 15n, INT: 31n, BIGINT: 63n };

/** A type that Spark lacks is held as the text that DuckDB prints for it, which also sorts as the values do. */
export function sparkType(type: ColumnType | undefined): string {
  switch (type?.kind) {
    case 'integer': {
      const [, most] = rangeOf(type);
      const [name] = Object.entries(INTEGERS).find(([, bits]) => most < 2n ** bits) ?? [];
      return name ?? `DECIMAL(${Math.min(String(most).length, 38)},0)`;
    }
    case 'decimal':
      return `DECIMAL(${type.precision},${type.scale})`;
    case 'list':
      return `ARRAY<${sparkType(type.element)}>`;
    case 'struct':
      return `STRUCT<${type.members.map((member) => `${named(member.name)}: ${sparkType(member.type)}`).join(', ')}>`;
    case 'boolean':
    case 'float':
    case 'double':
    case 'date':
      return type.kind.toUpperCase();
    case 'timestamp':
      return 'TIMESTAMP_NTZ';
    case 'timestamptz':
      return 'TIMESTAMP';
    case 'blob':
      return 'BINARY';
    default:
      return 'STRING';
  }
}

let depth = 0;

/** A lambda whose parameter hides none of those around it. */
export function lambda(body: (name: string) => string): string {
  const name = `das_${++depth}`;
  try {
    return `${name} -> ${body(name)}`;
  } finally {
    depth--;
  }
}

/** Names a value that is used several times, unless it is a name already. */
export function once(value: string, body: (name: string) => string): string {
  return /^(`[^`]*`|[\w.])+$/.test(value) ? body(value) : `transform(array(${value}), ${lambda(body)})[0]`;
}

/** A list without its NULLs. */
export const present = (list: string) => `filter(${list}, ${lambda((item) => `${item} IS NOT NULL`)})`;

export const constantOf = (term?: Term) => term?.constant ?? refuse('a pattern or a format that is not written out');
