/** The records of a Delta log, under the protocol's own names. */
export interface Protocol {
  minReaderVersion: number;
  minWriterVersion: number;
  readerFeatures?: string[] | null;
  writerFeatures?: string[] | null;
}

export interface Metadata {
  id: string;
  format: { provider: string; options: Record<string, string> };
  schemaString: string;
  partitionColumns: string[];
  configuration: Record<string, string>;
  createdTime?: number;
}

export interface Add {
  /** A URI, relative to the table. */
  path: string;
  partitionValues: Record<string, string>;
  size: number;
  modificationTime: number;
  dataChange: boolean;
  /** JSON. */
  stats?: string | null;
}

export interface Remove {
  path: string;
  deletionTimestamp?: number | null;
  dataChange: boolean;
}

export interface Txn {
  appId: string;
  /** As text where a double cannot hold it. */
  version: number | string;
}

export interface Action {
  protocol?: Protocol | null;
  metaData?: Metadata | null;
  add?: Add | null;
  remove?: Remove | null;
  txn?: Txn | null;
}

/** A table as of one version. */
export interface Snapshot {
  version: number;
  protocol: Protocol;
  metaData: Metadata;
  /** By their names below the table's folder. */
  files: Map<string, Add>;
  tombstones: Map<string, Remove>;
  transactions: Map<string, Txn>;
  /** The version of the checkpoint that it was read from, or else -1. */
  checkpoint: number;
}

export const fileName = ({ path }: { path: string }) => decodeURIComponent(path);

/** As a DELETE, an UPDATE or an overwrite does, but no compaction. */
export const takesRows = ({ remove }: Action) => remove?.dataChange === true;

export function rowsIn(files: Iterable<Add>): number {
  return [...files].reduce((sum, { stats }) => sum + Number(/"numRecords":\s*(\d+)/.exec(stats ?? '')?.[1]), 0);
}

export function parseAction(line: string): Action {
  const action: Action = JSON.parse(line);
  const { txn } = action;
  if (txn && !Number.isSafeInteger(txn.version)) txn.version = /"version":\s*(-?\d+)/.exec(line)?.[1] ?? txn.version;
  return action;
}

/** The snapshot that some actions make of an earlier one. Undefined if that is no whole table. */
export function applied(before: Snapshot | undefined, actions: Action[], version: number): Snapshot | undefined {
  let { protocol, metaData } = before ?? {};
  const [files, tombstones] = [new Map(before?.files), new Map(before?.tombstones)];
  const transactions = new Map(before?.transactions);
  for (const { add, remove, txn, ...action } of actions) {
    protocol = action.protocol ?? protocol;
    metaData = action.metaData ?? metaData;
    if (txn) transactions.set(txn.appId, txn);
    if (add) {
      files.set(fileName(add), add);
      tombstones.delete(fileName(add));
    }
    if (remove) {
      tombstones.set(fileName(remove), remove);
      files.delete(fileName(remove));
    }
  }
  const checkpoint = before?.checkpoint ?? -1;
  return protocol && metaData && { version, protocol, metaData, files, tombstones, transactions, checkpoint };
}
