import { optionalDriver } from '../../../model/driver.ts';
import type { SourceContext } from '../../../model/source.ts';
import { identifier } from '../../../model/sql.ts';
import { advice } from '../advice.ts';
import type { Engine } from '../engine.ts';
import type { TypedColumn } from '../paged/column.ts';
import { Link } from '../paged/link.ts';
import { pagedSession } from '../paged/session.ts';
import { addressOf } from './address.ts';
import { catalogOf } from './catalog.ts';
import { dialect } from './dialect.ts';
import { errors } from './errors.ts';
import { type Driver, dial } from './wire.ts';

/** Both last for the session. In HANA, a repeatable read is a snapshot, and takes no locks. */
const SESSION = ['SET TRANSACTION ISOLATION LEVEL REPEATABLE READ', 'SET TRANSACTION READ ONLY'];

export function open(context: SourceContext): Engine<TypedColumn> {
  const address = addressOf(context);
  const { origin, schema, seconds } = address;
  const settings = [...SESSION, ...(schema ? [`SET SCHEMA ${identifier(schema)}`] : [])];
  return {
    origin,
    dialect,
    ...advice(errors, context.name),
    async connect() {
      const driver = await optionalDriver<Driver>('hdb@2', () => import('hdb'));
      const link = await Link.open(dial(driver, address), settings, seconds, context.signal);
      return {
        ...pagedSession(link, catalogOf(schema), dialect),
        begin: () => link.wait((wire) => wire.begin()).then(() => ({ steady: true })),
        end: () => link.wait((wire) => wire.end()),
      };
    },
  };
}
