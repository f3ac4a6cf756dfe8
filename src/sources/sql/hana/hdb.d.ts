/** The part of the driver that das uses. It comes with no types. */
declare module 'hdb' {
  type Callback<Value> = (error: Error | null | undefined, value: Value) => void;

  export interface ResultColumn {
    columnDisplayName: string;
    dataType: number;
    length: number;
    fraction: number;
  }

  export interface Lob {
    read(callback: Callback<Buffer>): void;
  }

  export interface ResultSet {
    metadata: ResultColumn[];
    setFetchSize(rows: number): ResultSet;
    getLobColumnIndexes(): string[];
    createArrayStream(rows: number): AsyncIterable<unknown[][]>;
    close(callback: Callback<void>): void;
  }

  export interface Client {
    on(event: 'error' | 'close', listener: (error: unknown) => void): Client;
    connect(callback: Callback<void>): void;
    execute(sql: string, options: { rowsAsArray: true }, callback: Callback<ResultSet | undefined>): void;
    setAutoCommit(isOn: boolean): void;
    rollback(callback: Callback<void>): void;
  }

  const hdb: {
    createClient(options: object): Client;
    iconv: { decode(bytes: Buffer, encoding: string): string; getCodec(encoding: string): { bomAware: boolean } };
  };
  export default hdb;
}
