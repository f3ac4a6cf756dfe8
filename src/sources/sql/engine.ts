import type { ColumnType } from '../../model/column-type.ts';
import type { Batch, FieldFacts, FieldFate, ResourceFacts, SourceContext } from '../../model/source.ts';

export interface TableName {
  schema: string;
  name: string;
  /** Whether the table is found without naming its schema. */
  inDefaultSchema: boolean;
  /** Whether the URL decides the schema, so that a contract must not name it. */
  schemaIsImplied?: boolean;
}

/** What bootstrap writes a contract from. */
export interface TableFacts
  extends Pick<ResourceFacts, 'kind' | 'description' | 'key' | 'rows' | 'bytes' | 'notices' | 'nestedSecrets'> {
  fields: FieldFacts[];
  /** Beside those that are named like a cursor. */
  cursorCandidates?: string[];
  references: { fields: string[]; table: Pick<TableName, 'schema' | 'name'>; targetFields: string[] }[];
}

/** What a contract reads: a table or a view, or else a query. */
export interface Relation {
  /** What follows FROM: a quoted name, or a query in brackets with an alias. */
  from: string;
  table?: TableName;
}

/** An engine adds whatever its dialect needs to know. */
export interface SqlColumn {
  name: string;
  /** The type in the source's own words. */
  declared: string;
  required: boolean;
  /**
   * How values are ordered, if `literal` gives back the very value that `text` showed. Any such column can bound a
   * slice, and all but `text` can be a cursor. An `instant` has a zone, and a `timestamp` has none.
   */
  order?: 'integer' | 'decimal' | 'date' | 'timestamp' | 'instant' | 'text';
  /** Whether an index starts with it. */
  indexed?: boolean;
}

/** What reading needs to know. It comes from the catalog, and no row is read for it. */
export interface Shape<Column extends SqlColumn = SqlColumn> {
  columns: Column[];
  /** The primary key, in the order of its index. */
  key: string[];
  /** Estimates. Without one, a table is cut only where its contract asks. */
  rows?: number;
  bytes?: number;
}

export type Comparison = '=' | '<' | '<=' | '>' | '>=';

/** How an engine spells things. */
export interface Dialect<Column extends SqlColumn = SqlColumn> {
  identifier(name: string): string;
  /**
   * An expression that the driver gives as exact text, where `value` is SQL of the column's type. Dates and times are
   * `YYYY-MM-DD[ HH:MM:SS[.f…][±HH[:MM]]]`, and bytes are `\x` and hex.
   */
  text(column: Column, value: string): string;
  /** A value to compare an ordered column with. The text is from `text`, or a user's ISO date, timestamp or number. */
  literal(column: Column, text: string): string;
  /** What to compare and sort in place of an ordered column, if its stored values do not sort as they should. */
  operand?(column: Column): string;
  /** In place of `operand operator literal`, where that is inexact or uses no index. */
  compare?(column: Column, operator: Comparison, text: string): string | undefined;
  /** In place of `IS NULL`, where that is true of some values too. */
  isNull?(operand: string): string;
  /** How a column is ordered, in an engine where only the contract's type can tell. */
  orderOf?(column: Column, type: ColumnType): SqlColumn['order'];
  /** A condition for rows whose cursor has no value, if that is more than NULL, as with a zero date. */
  isUnset?(column: Column): string | undefined;
  /** A condition that keeps values such as NaN from becoming a watermark. */
  isOrdinary?(column: Column): string | undefined;
  /** A statement that gives the server's time in UTC, as the text `YYYY-MM-DD HH:MM:SS[.f…]`. */
  utcNow: string;
  /**
   * An aggregate, as text, that ignores the order of rows and changes with any of these texts. It tells NULL from
   * empty, and two equal rows must not cancel out. Without one, das reads the rows to compute it.
   */
  checksum?(texts: string[], columns: Column[]): string | undefined;
}

export interface Snapshot {
  /** Whether every statement until `end` sees the same moment. */
  steady: boolean;
  /** Set where a scan can miss a row that is updated meanwhile. */
  mayMiss?: boolean;
}

export interface Field<Column extends SqlColumn = SqlColumn> {
  column: Column;
  /** Never `drop`: such a field is not selected. */
  fate: FieldFate;
}

/** Rows to land. `sql` selects each field's `text`, and the parts are for an engine that words it otherwise. */
export interface Select<Column extends SqlColumn = SqlColumn> {
  sql: string;
  fields: Field<Column>[];
  from: string;
  /** Empty, or it starts with ` WHERE`. */
  where: string;
  /** Set where a row that is missed is not taken for deleted. */
  changesOnly?: boolean;
}

/**
 * One connection that can only read, used for one thing at a time. It throws the driver's own errors, or a DasError.
 * After an error in a stream, or a transient one, it is closed and not used again.
 */
export interface Session<Column extends SqlColumn = SqlColumn> {
  /** `listed` is false for what a contract may name and bootstrap does not offer. A relation's `table` is one of these. */
  tables(): Promise<(TableName & { listed: boolean })[]>;
  /** With `brief`, it looks at no values. */
  describe(relation: Required<Relation>, brief: boolean): Promise<TableFacts>;
  shape(relation: Relation): Promise<Shape<Column>>;
  /** Starts a read-only transaction, in a snapshot where the engine has them. */
  begin(relation: Relation): Promise<Snapshot>;
  /** Where connections can share a snapshot: `share` names this one's, and `join` is `begin` in that one. */
  share?(): Promise<string>;
  join?(relation: Relation, snapshot: string): Promise<void>;
  end(): Promise<void>;
  /** A few rows of `text` expressions. Here and in `stream`, the SQL holds users' text, and must be one statement. */
  texts(sql: string): Promise<(string | null)[][]>;
  /** Pauses the driver while `emit` works. See `writeRows` and `writeCsv`. */
  stream(select: Select<Column>, emit: (batch: Batch) => Promise<void>): Promise<void>;
  /** Ends the connection at once. Work that is under way fails, and does not hang. It may be called twice. */
  close(): Promise<void>;
}

/** What differs between SQL databases. */
export interface Engine<Column extends SqlColumn = SqlColumn> {
  /** Where the data is, with no credentials. */
  origin: string;
  dialect: Dialect<Column>;
  /** The default of `max_connections`, if it is not 4. */
  connections?: number;
  connect(): Promise<Session<Column>>;
  /** Whether the driver's error may pass, as a lost connection or a deadlock does. */
  isTransient(error: unknown): boolean;
  /** Whether the server refused a connection because it, or this user, has too many. */
  isFull(error: unknown): boolean;
  /** The next step after the driver's error, where there is a better one than to try again. */
  help(error: unknown, during: 'connecting' | 'reading'): string | undefined;
}

/** Contacts nothing. Each engine's `engine.ts` exports one as `open`. */
export type OpenEngine = (context: SourceContext) => Engine;
