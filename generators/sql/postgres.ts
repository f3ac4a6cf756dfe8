import { isScalar } from '../../src/model/column-type.ts';
import { identifier } from '../../src/model/sql.ts';
import { type Dialect, typesBy } from './dialect.ts';

const LONGEST_VARCHAR = 10_485_760;

const scalar = typesBy({
  boolean: 'boolean',
  tinyint: 'smallint',
  smallint: 'smallint',
  integer: 'integer',
  bigint: 'bigint',
  hugeint: 'numeric(39)',
  utinyint: 'smallint',
  usmallint: 'integer',
  uinteger: 'bigint',
  ubigint: 'numeric(20)',
  decimal: (precision, scale) => `numeric(${precision},${scale})`,
  float: 'real',
  double: 'double precision',
  text: (length) => (length && length <= LONGEST_VARCHAR ? `varchar(${length})` : 'text'),
  date: 'date',
  time: 'time',
  timestamp: 'timestamp',
  timestamp_ns: 'varchar(29)',
  timestamptz: 'timestamptz',
  uuid: 'uuid',
  blob: 'bytea',
  json: 'jsonb',
  list: 'jsonb',
  struct: 'jsonb',
});

export const postgres: Dialect = {
  quote: identifier,
  maxNameBytes: 63,
  // Every table has these system columns.
  legal: (name) => name.replace(/^(?=([xc](min|max)|ctid|tableoid)$|pg_)|\0/g, '_'),
  matches: (value, pattern) => `${value}::text ~ ${pattern}`,
  maxColumns: 1600,
  type: (type) => (type.kind === 'list' && isScalar(type.element) ? `${scalar(type.element)}[]` : scalar(type)),
};
