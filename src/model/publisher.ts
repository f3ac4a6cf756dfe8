import type { ColumnType, Member } from './column-type.ts';
import type { Publication, PublishMode } from './publication.ts';
import type { Store } from './store.ts';
import type { Engine } from './warehouse.ts';

// Rows pass as relations: SQL that can follow FROM in the warehouse's engine.

/** When a value cannot arrive exactly, as SQL, and why, in words that follow the column's name. */
export type Refusal = [condition: string, reason: string];

/** A column as a target holds it. `value` may assume that no refusal applies. */
export interface Carried {
  type: ColumnType;
  value: string;
  refusals: Refusal[];
}

/** A table on its way to a target. */
export interface Outgoing {
  /** As das.yaml names it. */
  source: string;
  schema?: string;
  name: string;
  mode: PublishMode;
  /** With the carried types. */
  columns: Member[];
  key: string[];
  parents: { table: Outgoing; columns: string[] }[];
  /** No message may show a value of it. */
  classified: boolean;
}

/** What makes a target's table right. */
export interface Change {
  /** All that it holds goes first. */
  clear: boolean;
  /** The rows to write. After the table's columns come `#digest`, and `#new` for a key that the target lacks. */
  rows: string;
  /** The keys to delete. */
  gone: string;
  /** All that the table is to hold. */
  whole: string;
  counts: { new: number; changed: number; deleted: number };
}

/** A row that the target itself would not take. */
export type Refuse = (digest: string, reason: string) => void;

/** One table in a target, with the columns that it is to have. */
export interface Slot {
  /** The rows that are there now, written ones too. Undefined if there is no table yet. */
  read(): Promise<string | undefined>;
  write(change: Change, refuse: Refuse): Promise<void>;
  /** After it was cleared and filled: whether it gives back the very bytes that were sent, which saves parsing them. */
  echoes?(): Promise<boolean>;
  /** `write` is called even if no row differs. */
  alwaysWrites?: boolean;
  mostRows?: number;
  /** Other tables refer to its rows, so it is never emptied. */
  isReferenced?: boolean;
  /** For a target that can tell, without sending its rows, that nobody else has changed them. */
  receipt?: {
    /** What `sign` was last given, if the rows are still those. */
    mark(): Promise<string | undefined>;
    /** The rows that this transaction wrote, and the number of all rows. */
    written(): Promise<{ rows: string; total: number }>;
    sign(mark: string): Promise<void>;
  };
}

export interface Destination {
  /** The foreign keys that the target already has among these. */
  links?(tables: Outgoing[]): Promise<[child: Outgoing, parent: Outgoing][]>;
  /** Nobody sees the work before it ends, as far as the target allows. In a dry run nothing is kept. */
  transaction(work: () => Promise<void>): Promise<void>;
  /** Refuses a table that is not das's, and adapts the columns of one that is. */
  slot(table: Outgoing): Promise<Slot>;
  /** Follows the last `write` of a transaction. */
  settle?(): Promise<void>;
  close(): Promise<void>;
}

export interface PublishContext {
  publication: Publication;
  engine: Engine;
  /** The folder of das.yaml. */
  root: string;
  /** A private folder, which is removed afterwards. */
  scratch: string;
  dryRun: boolean;
  /** Seconds to wait for another program's lock. */
  wait: number;
  signal?: AbortSignal;
  openStore(url: string): Promise<Store>;
  redact(text: string): string;
}

export interface Publisher {
  /** All of an entry's tables are one file, so none is published without the others. */
  isOneFile?: boolean;
  carry(value: string, type: ColumnType, publication: Publication): Carried;
  open(context: PublishContext): Promise<Destination>;
}
