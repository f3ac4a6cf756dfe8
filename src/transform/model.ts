import type { ColumnType } from '../model/column-type.ts';
import type { Contract } from '../model/contract.ts';
import type { Problem } from '../model/problem.ts';
import type { TableName } from '../model/warehouse.ts';

export const TRANSFORMS = 'transforms';

/** A setting's value, and `file:line` of its comment. */
export interface Placed<Value> {
  value: Value;
  place: string;
}

/** What the comments of a model's file say. */
export interface Settings {
  materialized?: Placed<boolean>;
  /** The table that the model has one row for each row of. */
  fact_table?: Placed<string>;
  unique_key?: Placed<string[]>;
  /** The table whose rows a row function is given. */
  from?: Placed<string>;
  /** A row function's columns. `*` stands for those that it is given. */
  columns?: Placed<('*' | { name: string; type: ColumnType })[]>;
  timeout?: Placed<number>;
  memory_mb?: Placed<number>;
}

/** A file below `transforms/`, and the table or view that it becomes. */
export interface Model extends TableName {
  /** `<layer>.<name>`, in lower case. */
  id: string;
  /** Relative to the workspace. */
  file: string;
  /** A row function's result is always a table. */
  kind: 'view' | 'table' | 'js';
  /** The file's content. */
  text: string;
  settings: Settings;
  /** The contract beside it, which is absent where its file has problems. */
  contractFile?: string;
  contract?: Contract;
  /** The SELECT to run, with the file's own line numbers. That of a row function gives its input. */
  query: string;
  /** The tables that it names itself, as `schema.table` in lower case. */
  reads: string[];
  /** By each of `reads`, where it is first named. */
  mentions: Map<string, Placed<TableName>>;
  /** The ids of the models that it reads, also through others. */
  upstream: string[];
  /** The ids of the resources that it reads, also through other models. */
  resources: string[];
  /** The tables that it reads, also through other models, which are neither a resource's nor a model's. */
  foreign: string[];
  /** Whether its contract, or that of anything that it reads, has a classified column. Then no value of it may show. */
  classified: boolean;
  problems: Problem[];
}

export const idOf = ({ schema, table }: TableName) => `${schema}.${table}`.toLowerCase();

export const hasChecks = ({ contract, settings }: Model) =>
  Boolean(contract?.checks.length || contract?.key.length || settings.unique_key || settings.fact_table);
