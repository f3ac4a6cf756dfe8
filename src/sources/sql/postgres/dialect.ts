import { identifier, literal } from '../../../model/sql.ts';
import type { Dialect } from '../engine.ts';
import type { CatalogColumn } from './catalog.ts';
import { hasOwnBounds } from './sample.ts';

/** The cast of these to text changes them: it drops the padding, or adds a netmask. */
const UNCAST_ELEMENTS = ['bpchar', 'inet'];

export const dialect: Dialect<CatalogColumn> = {
  identifier,
  /** The server sends every value as text by itself. Money's own text depends on the locale. */
  text({ base, dimensions }, column) {
    const value = base === 'money' ? `${column}::numeric${dimensions ? '[]' : ''}` : column;
    if (!dimensions) return value;
    const items = `to_json(${value}${UNCAST_ELEMENTS.includes(base) ? '' : '::text[]'})`;
    return `CASE WHEN ${hasOwnBounds(value)} THEN json_build_object('bounds', array_dims(${value}), 'items', ${items}) ELSE ${items} END`;
  },
  literal({ base, order }, text) {
    if (order === 'text') return literal(text);
    const isNumber = order === 'integer' || order === 'decimal';
    return `${literal(text)}::${isNumber ? (/^-?\d{1,18}$/.test(text) ? 'int8' : 'numeric') : base}`;
  },
  isOrdinary({ name, order }) {
    if (order === 'decimal') return `${identifier(name)}::text ~ '^-?[0-9]'`;
    return order === 'integer' ? undefined : `isfinite(${identifier(name)})`;
  },
  utcNow: "SELECT now() AT TIME ZONE 'UTC'",
  /** A sum of 64 bits from each row's SHA-256, which unlike MD5 is there in FIPS mode. A sum of bigint is exact. */
  checksum: (texts) =>
    `count(*) || ':' || coalesce(sum(('x' || left(encode(sha256(textsend(ROW(${texts.join(', ')})::text)), 'hex'), 16))::bit(64)::int8), 0)`,
};
