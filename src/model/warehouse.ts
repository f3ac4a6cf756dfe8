import type { Store } from './store.ts';

/** Values arrive as JSON: numbers that a double could bend, and all dates, are strings. */
export type Row = Record<string, unknown>;

export interface QueryResult {
  columns: { name: string; type: string }[];
  rows: unknown[][];
}

/** Takes a large result's rows in batches, which are then not among its `rows`. False ends the query. */
export type OnRows = (batch: QueryResult) => Promise<boolean>;

export interface TableName {
  schema: string;
  table: string;
}

export interface TableDefinition extends TableName {
  /** With DuckDB's names for the types. */
  columns: { name: string; type: string }[];
  /** By suffix, the queries of its views. They name the table without its schema. */
  views?: Record<string, string>;
  /** The key of a table of versions, for a target that keeps no SQL. */
  key?: string[];
}

/** A resource, and the table that its contract names. */
export interface ResourceTable extends TableName {
  source: string;
  resource: string;
}

/**
 * Any table can be read by SQL, and those of `_das` and temporary ones can be written by it. The others may be files
 * behind a view, so they are only changed through these methods, which take the name that `qualify` gave.
 */
export interface Tables {
  /** Makes an empty table, with its schema and views, in the place of any that is there. */
  createTable(definition: TableDefinition): Promise<void>;
  /** Drops a table and the views with these suffixes, where they exist. */
  dropTable(name: TableName, suffixes?: readonly string[]): Promise<void>;
  /** How many of a table and its views exist. An earlier answer may serve while it is the expected one. */
  countObjects(name: TableName, suffixes: readonly string[], expected: number): Promise<number>;
  /** Adds a query's rows, matching columns by position, and gives their number. */
  append(table: string, query: string): Promise<number>;
  /** Gives the number of rows that it deleted. Copies of them stay until the target's `purge`. */
  deleteRows(table: string, condition: string): Promise<number>;
  /** Makes a query a view or a table, in the place of either. A target that has no views makes a table. */
  saveQuery(name: TableName, query: string, as: 'view' | 'table'): Promise<void>;
  /**
   * Runs work on one resource. Only in here is its ledger sure to be in `_das`, and only its own ledger rows may be
   * written. Not to be called in a transaction. The work runs again if another writer commits first.
   */
  withResource<Result>(resource: ResourceTable, work: () => Promise<Result>): Promise<Result>;
  /** Local Parquet files that hold just the table's rows, if it is kept so. */
  parquetFiles?(table: string): Promise<string[] | undefined>;
  /** Adds local Parquet files to the table as they are. False if their columns are not the stored ones. */
  adoptParquet?(table: string, files: string[]): Promise<boolean>;
}

export interface Engine {
  /** Runs one statement and gives the number of rows that it wrote. */
  run(sql: string): Promise<number>;
  rows<Shape = Row>(sql: string): Promise<Shape[]>;
  /** All or nothing. Inside another transaction it just joins that one. */
  transaction<Result>(work: () => Promise<Result>, outcome?: 'commit' | 'discard'): Promise<Result>;
  /** The quoted, full name of a schema or of an object in it. */
  qualify(...names: string[]): string;
  /** Why a query cannot be planned, if it cannot. Nothing is run. */
  objection(sql: string): Promise<string | undefined>;
  /** Runs work within a memory budget, past which the engine spills to disk. Work that cannot fit is run again with all that there is. */
  withinBudget<Result>(bytes: number, work: () => Promise<Result>): Promise<Result>;
  /** Gives one step another budget than the usual one, and tells it how much of that it has been granted. */
  withBudget<Result>(bytes: (usual: number) => number, step: (granted: number) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

export interface Warehouse extends Engine, Tables {}

export interface TargetContext {
  /** An absolute path or a URL: DuckDB's file, Delta's folder, or DuckLake's catalog. */
  database: string;
  /** Where DuckLake keeps its files. */
  dataPath?: string;
  /** The file of DuckLake's extension, if it is not an installed one. */
  extension?: string;
  /** Opens the store that `database` names. */
  openStore(): Promise<Store>;
  /** Makes the ledger's tables, for a target that fills them anew at each opening. */
  prepare(warehouse: Warehouse): Promise<void>;
  /** Nothing will be committed, so nothing that lasts may be made. */
  dryRun?: boolean;
  /** The most bytes that it may ever take. */
  memory?: number;
  signal?: AbortSignal;
}

export interface TargetAdapter {
  /** Fails as busy while another process holds the database. In this process, it gives one more connection. */
  open(context: TargetContext): Promise<Warehouse>;
  /** Two connections cannot write side by side. */
  serial?: boolean;
  /** Opens an empty warehouse at the path `scratch`, from which this one can be read, if it exists, by `qualifyReal`. */
  openBeside(
    context: TargetContext,
    scratch: string,
  ): Promise<{ warehouse: Warehouse; qualifyReal?: Warehouse['qualify'] }>;
  /** Whether anything was ever written there. */
  exists(context: TargetContext): Promise<boolean>;
  /** Runs a user's query, which can neither write nor reach outside the database. */
  query(context: TargetContext, sql: string, onRows?: OnRows): Promise<QueryResult>;
  /** Leaves no copy of the rows that were deleted from a resource's tables and ledger. No connection may be open. */
  purge(context: TargetContext, resource: ResourceTable): Promise<void>;
}
