import type OracleDB from 'oracledb';
import { type Dial, fault, type Wire } from '../paged/link.ts';
import type { Address } from './address.ts';

const GOODBYE_MS = 1000;

export type Driver = typeof OracleDB;
export type Result = OracleDB.Metadata<unknown>;

export interface OracleWire extends Wire {
  /** The columns of a statement that gives no rows. */
  results(sql: string): Promise<Result[]>;
}

export function dial(driver: Driver, { attributes, mustConfirmTls }: Address): Dial<OracleWire> {
  const outFormat = driver.OUT_FORMAT_ARRAY;
  /** A LOB comes with its row, and costs no round trip of its own. */
  const fetchTypeHandler = ({ dbType }: Result) => {
    if (dbType === driver.DB_TYPE_BLOB) return { type: driver.BUFFER };
    return dbType === driver.DB_TYPE_CLOB || dbType === driver.DB_TYPE_NCLOB ? { type: driver.STRING } : undefined;
  };
  return async (life) => {
    const connection = await driver.getConnection(attributes);
    if (life.signal.aborted) hangUp(connection);
    life.signal.addEventListener('abort', () => hangUp(connection));
    if (mustConfirmTls) {
      const protocol = "SELECT SYS_CONTEXT('USERENV', 'NETWORK_PROTOCOL') FROM DUAL";
      const { rows } = await connection.execute<string[]>(protocol, [], { outFormat });
      if (rows?.[0]?.[0]?.toLowerCase() !== 'tcps') throw fault('NO_TLS', 'the alias or dsn does not use TLS');
    }
    return {
      async *pages(sql, size) {
        const options = { outFormat, fetchTypeHandler, resultSet: true, fetchArraySize: size, prefetchRows: 0 };
        const { resultSet } = await connection.execute<unknown[]>(sql, [], options);
        if (!resultSet) return;
        for (let rows = await resultSet.getRows(size); rows.length > 0; rows = await resultSet.getRows(size))
          yield rows;
        await resultSet.close();
      },
      results: async (sql) => (await connection.execute(sql, [], { outFormat })).metaData ?? [],
    };
  };
}

/** `close` waits for the call that is under way, and the driver has no public way to cut the socket. */
function hangUp(connection: OracleDB.Connection): void {
  const socket = (connection as { _impl?: { nscon?: { forceDisconnect(): void } } })._impl?.nscon;
  const timer = setTimeout(() => socket?.forceDisconnect(), GOODBYE_MS);
  const closed = () => clearTimeout(timer);
  connection.close().then(closed, closed);
}
