/** Values arrive as JSON: numbers that a double could bend, and all dates, are strings. */
export type Row = Record<string, unknown>;

export interface QueryResult {
  columns: { name: string; type: string }[];
  rows: unknown[][];
}

export interface Warehouse {
  /** Runs one statement and gives the number of rows that it wrote. */
  run(sql: string): Promise<number>;
  rows<Shape = Row>(sql: string): Promise<Shape[]>;
  /** All or nothing. Inside another transaction it just joins that one. */
  transaction<Result>(work: () => Promise<Result>, outcome?: 'commit' | 'discard'): Promise<Result>;
  /** The quoted, full name of a schema or of an object in it. */
  qualify(...names: string[]): string;
  /** Opens another database for reading, and gives the `qualify` for it. Fails as busy while a writer holds it. */
  attach(database: string): Promise<Warehouse['qualify']>;
  /** Why a query cannot be planned, if it cannot. Nothing is run. */
  objection(sql: string): Promise<string | undefined>;
  /** Runs work within a memory budget, past which the engine spills to disk. Work that cannot fit is run again with all that there is. */
  withinBudget<Result>(bytes: number, work: () => Promise<Result>): Promise<Result>;
  /** Gives one step another budget than the usual one. */
  withBudget<Result>(bytes: (usual: number) => number, step: () => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

export interface TargetContext {
  /** Absolute. */
  database: string;
  /** The most bytes that it may ever take. */
  memory?: number;
  signal?: AbortSignal;
}

export interface TargetAdapter {
  /** Fails as busy while another process holds the database. In this process, it gives one more connection. */
  open(context: TargetContext): Promise<Warehouse>;
  /** Runs a user's query, which can neither write nor reach outside the database. */
  query(context: TargetContext, sql: string): Promise<QueryResult>;
}
