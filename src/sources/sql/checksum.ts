import { createHash } from 'node:crypto';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Throttle } from '../records/throttle.ts';
import type { Field, Session } from './engine.ts';
import type { Rows } from './rows.ts';

/** A digest of some rows and of their fields' names and types. Where the engine can, no row leaves the server for it. */
export async function checksumOf(session: Session, rows: Rows, fields: Field[], pace: Throttle): Promise<string> {
  const columns = fields.map(({ column }) => column);
  const texts = columns.map((column) => rows.text(column));
  const aggregate = columns.length ? rows.dialect.checksum?.(texts, columns) : undefined;
  const hash = createHash('sha256').update(fingerprint(columns.map(({ name, declared }) => [name, declared])));
  if (aggregate) {
    hash.update(JSON.stringify(await session.texts(`SELECT ${aggregate} FROM ${rows.clause}`)));
  } else {
    await session.stream(rows.select(fields), (batch) => {
      hash.update(batch.lines);
      return pace(batch.rows);
    });
  }
  const digest = hash.digest('hex');
  // It is stored, and in a small table a masked value could be guessed from it.
  const mask = fields.map(({ fate }) => fate).find((fate) => typeof fate === 'function');
  return mask?.(digest) ?? digest;
}
