/** Where the landing zone lives. Keys are relative, with `/` between folders. */
export interface Store {
  read(key: string): Promise<Buffer | undefined>;
  /** Writes the whole of it durably, or nothing. False if the key exists. */
  create(key: string, content: Uint8Array | string): Promise<boolean>;
  /** Every key below a folder. */
  list(folder: string): Promise<string[]>;
  remove(key: string): Promise<void>;
  /** A file that DuckDB can read. */
  localPath(key: string): string;
}
