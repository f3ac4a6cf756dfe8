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
import { withEmptyLobs } from './empty-lobs.ts';
import { errors } from './errors.ts';
import { type Driver, dial } from './wire.ts';

/** Slices need text to sort as it compares. The driver would take the zone from the machine that das runs on. */
const SESSION = `ALTER SESSION SET NLS_CALENDAR = 'GREGORIAN' NLS_NUMERIC_CHARACTERS = '.,'
  NLS_SORT = 'BINARY' NLS_COMP = 'BINARY' TIME_ZONE = '+00:00'`;

export function open(context: SourceContext): Engine<TypedColumn> {
  const address = addressOf(context);
  const { origin, schema, seconds } = address;
  const settings = [SESSION, ...(schema ? [`ALTER SESSION SET CURRENT_SCHEMA = ${identifier(schema)}`] : [])];
  return {
    origin,
    dialect,
    ...advice(errors, context.name),
    async connect() {
      const driver = await optionalDriver<Driver>('oracledb@26', () => import('oracledb'));
      const link = await Link.open(dial(driver, address), settings, seconds, context.signal);
      const end = async () => void (await link.texts('ROLLBACK'));
      return {
        ...pagedSession(link, catalogOf(schema), dialect, withEmptyLobs),
        async begin() {
          // A look through a database link leaves a transaction open.
          await end();
          await link.texts('SET TRANSACTION READ ONLY');
          return { steady: true };
        },
        end,
      };
    },
  };
}
