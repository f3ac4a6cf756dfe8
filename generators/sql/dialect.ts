import type { ColumnType, ScalarType } from '../../src/model/column-type.ts';
import { VIEW_SUFFIXES } from '../../src/model/names.ts';
import type { ViewSpelling } from '../../src/model/table-layout.ts';
import { fitName } from '../names.ts';
import type { Relation } from '../relations.ts';

/** What one engine's SQL does differently. Every type holds all the digits of the contract's, as text if need be. */
export interface Dialect extends Pick<ViewSpelling, 'live' | 'exactly'> {
  quote(name: string): string;
  maxNameBytes: number;
  /** The name without what the engine refuses in one. */
  legal?(name: string): string;
  maxColumns?: number;
  type(type: ColumnType): string;
  /** Changes a table's types until its rows fit the engine. */
  fitRow?(types: string[]): { types: string[]; before?: string; after?: string };
  /** What follows a table's columns. */
  tableOptions?: string;
  createSchema?(quoted: string, name: string): string;
  createTable?(qualified: string): string;
  /** For a table that is made elsewhere, and needs only a name. */
  attachTable?(qualified: string, relation: Relation): string;
  createView?: string;
  /** What ends a statement. */
  end?: string;
  /** A text literal, if not the standard's. */
  literal?(text: string): string;
  /** Whether a value holds a match, in an engine that reads patterns as das does. */
  matches?(value: string, pattern: string): string;
  /** The `sql` rules of a contract are written for it. */
  isDuckDb?: boolean;
}

type ScalarName =
  Exclude<ScalarType['kind'], 'integer' | 'decimal' | 'text'> | Extract<ScalarType, { name: string }>['name'];

export interface TypeNames extends Record<ScalarName | 'list' | 'struct', string> {
  decimal(precision: number, scale: number): string;
  text(maxLength?: number): string;
}

export function typesBy(names: TypeNames): Dialect['type'] {
  return (type) => {
    if (type.kind === 'decimal') return names.decimal(type.precision, type.scale);
    if (type.kind === 'text') return names.text(type.maxLength);
    return names[type.kind === 'integer' ? type.name : type.kind];
  };
}

/** A name as the engine stores it. A table's leaves room for the suffix of its views. */
export function nameIn({ legal, maxNameBytes }: Dialect, name: string, room = 0): string {
  return fitName(name, maxNameBytes - room, legal?.(name));
}

export function tableNameIn(dialect: Dialect, table: string): string {
  return nameIn(dialect, table, VIEW_SUFFIXES[0].length);
}

export const backticked = (name: string) => `\`${name.replaceAll('`', '``')}\``;

/** For the engines in which a backslash escapes. */
export const backslashLiteral = (text: string) =>
  `'${text.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}'`;
