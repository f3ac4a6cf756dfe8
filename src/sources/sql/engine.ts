import type { Cursor } from '../../model/contract.ts';
import type { Batch, FieldFacts, FieldFate, ResourceFacts } from '../../model/source.ts';

export interface TableName {
  schema: string;
  name: string;
  /** Whether the table is found without naming its schema. */
  inDefaultSchema: boolean;
}

export interface TableFacts extends Pick<ResourceFacts, 'kind' | 'description' | 'key' | 'rows' | 'bytes'> {
  fields: FieldFacts[];
  references: { fields: string[]; table: Pick<TableName, 'schema' | 'name'>; targetFields: string[] }[];
}

export interface Selection {
  fields: { name: string; fate: FieldFate }[];
  /** Joined by AND. */
  conditions: string[];
}

/** One table, as it stood at one moment. */
export interface Snapshot {
  fields: string[];
  /** A condition for rows at or after a cursor value, less the lookback, and for rows with no cursor value. */
  since(field: string, value: string, lookback: Cursor['lookback']): string;
  /** The exact text of the highest cursor value that is surely in the past. */
  watermark(field: string, conditions: string[]): Promise<string | undefined>;
  stream(selection: Selection, emit: (batch: Batch) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

/** What differs between SQL databases. It connects when it is first used, and again after a lost connection. */
export interface Engine {
  origin: string;
  tables(): Promise<(TableName & { listed: boolean })[]>;
  describe(table: TableName, brief: boolean): Promise<TableFacts>;
  snapshot(table: TableName): Promise<Snapshot>;
  close(): Promise<void>;
}
