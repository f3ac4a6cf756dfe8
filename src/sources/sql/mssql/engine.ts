import { optionalDriver } from '../../../model/driver.ts';
import type { SourceContext } from '../../../model/source.ts';
import { advice } from '../advice.ts';
import type { Engine, Session } from '../engine.ts';
import { Link } from '../paged/link.ts';
import { pagedSession } from '../paged/session.ts';
import { addressOf } from './address.ts';
import { beginRead, END_READ, type Read } from './begin-read.ts';
import { catalog } from './catalog.ts';
import { dialect } from './dialect.ts';
import { errors, instanceErrors } from './errors.ts';
import { onlyReading } from './only-reading.ts';
import type { MssqlColumn } from './types.ts';
import { type Driver, dial } from './wire.ts';

/** In a deadlock das gives way to the ERP's users, and it waits ten minutes for a lock. */
const SESSION = 'SET DEADLOCK_PRIORITY LOW; SET LOCK_TIMEOUT 600000; SET ROWCOUNT 0';

export function open(context: SourceContext): Engine<MssqlColumn> {
  const address = addressOf(context);
  return {
    origin: address.origin,
    dialect,
    ...advice(address.config.options?.instanceName ? instanceErrors : errors, context.name),
    async connect() {
      const driver = await optionalDriver<Driver>('tedious@19', () => import('tedious'));
      return session(await Link.open(dial(driver, address), [SESSION], address.seconds, context.signal));
    },
  };
}

function session(link: Link): Session<MssqlColumn> {
  const paged = pagedSession(link, catalog, dialect);
  let read: Read | undefined;
  return {
    ...paged,
    shape: async (relation) => paged.shape({ ...relation, from: onlyReading(relation.from) }),
    async begin(relation) {
      read = await beginRead(link, { ...relation, from: onlyReading(relation.from) });
      return read;
    },
    end: async () => void (await link.texts(END_READ)),
    texts: async (sql) => paged.texts(onlyReading(sql)),
    async stream(select, emit) {
      const { sql, where, changesOnly } = select;
      const hint = changesOnly ? '' : (read?.hint ?? '');
      await paged.stream({ ...select, sql: onlyReading(sql.slice(0, sql.length - where.length) + hint + where) }, emit);
    },
  };
}
