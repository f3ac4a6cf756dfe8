import { isNested } from '../../src/model/column-type.ts';
import { backslashLiteral, backticked, type Dialect, typesBy } from './dialect.ts';

const RESERVED_START = /^(?=_(table_|file_|partition|row_timestamp|_root__|colidentifier|change_))/i;

export const bigquery: Dialect = {
  quote: backticked,
  literal: backslashLiteral,
  maxNameBytes: 300,
  legal: (name) => name.replace(/[^\p{L}\p{M}\p{N}_]/gu, '_').replace(RESERVED_START, 'x'),
  maxColumns: 10_000,
  type: typesBy({
    boolean: 'BOOL',
    tinyint: 'INT64',
    smallint: 'INT64',
    integer: 'INT64',
    bigint: 'INT64',
    // With a precision it would stop at 38 digits.
    hugeint: 'BIGNUMERIC',
    utinyint: 'INT64',
    usmallint: 'INT64',
    uinteger: 'INT64',
    ubigint: 'NUMERIC(20)',
    decimal: (precision, scale) =>
      `${scale <= 9 && precision - scale <= 29 ? '' : 'BIG'}NUMERIC(${precision},${scale})`,
    float: 'FLOAT64',
    double: 'FLOAT64',
    text: (length) => (length ? `STRING(${length})` : 'STRING'),
    date: 'DATE',
    time: 'TIME',
    timestamp: 'DATETIME',
    timestamp_ns: 'STRING(29)',
    timestamptz: 'TIMESTAMP',
    uuid: 'STRING(36)',
    blob: 'BYTES',
    json: 'JSON',
    // Its ARRAY can neither be NULL nor hold one.
    list: 'JSON',
    struct: 'JSON',
  }),
  // It partitions by neither floats nor JSON.
  exactly: (quoted, type) =>
    isNested(type) || ['float', 'double'].includes(type.kind) ? `TO_JSON_STRING(${quoted})` : quoted,
};
