import type * as Tedious from 'tedious';
import { type Dial, fault, type Wire } from '../paged/link.ts';
import type { Address } from './address.ts';

export type Driver = Pick<typeof Tedious, 'Connection' | 'Request'>;

interface Internals {
  messageIo: { tlsNegotiationComplete: boolean };
  sendLogin7Packet(): void;
}

/** What the server says first is the cause, and the rest follows from it. */
const firstOf = (error: Error) => (error instanceof AggregateError ? error.errors[0] : error);

export function dial({ Connection, Request }: Driver, { config, needsTls }: Address): Dial<Wire> {
  return async (life) => {
    const connection = new Connection(config).on('error', (error) => life.abort(error));
    if (needsTls && config.options?.encrypt !== 'strict') refusePlainLogin(connection as unknown as Internals);
    life.signal.addEventListener('abort', () => connection.close());
    await new Promise<void>((resolve, reject) =>
      connection.connect((error) => {
        // A connection that is closed before it has a socket goes on connecting.
        if (life.signal.aborted) connection.close();
        if (error) reject(firstOf(error));
        else resolve();
      }),
    );

    async function* pages(sql: string, size: number) {
      let rows: unknown[][] = [];
      let outcome: { error?: Error | null } | undefined;
      let wake = () => {};
      const request = new Request(sql, (error) => {
        outcome ??= { error };
        wake();
      });
      request.on('row', (cells: { value: unknown }[]) => {
        if (rows.push(cells.map(({ value }) => value)) < size) return;
        request.pause();
        wake();
      });
      // As a call of sp_executesql, a statement could leave no setting or transaction behind it.
      connection.execSqlBatch(request);
      for (;;) {
        if (!outcome && rows.length < size) await new Promise<void>((resolve) => (wake = resolve));
        if (outcome?.error) throw firstOf(outcome.error);
        const [page, isLast] = [rows, outcome !== undefined];
        rows = [];
        yield page;
        if (isLast) return;
        request.resume();
      }
    }
    return { pages };
  };
}

/** Told to encrypt, the driver still logs in without TLS if the server says that it has none. */
function refusePlainLogin(connection: Internals): void {
  const sendLogin = connection.sendLogin7Packet.bind(connection);
  connection.sendLogin7Packet = () => {
    if (!connection.messageIo.tlsNegotiationComplete) throw fault('EENCRYPT', 'the server offers no TLS');
    sendLogin();
  };
}
