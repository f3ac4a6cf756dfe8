import { identifier } from '../../src/model/sql.ts';
import { backslashLiteral, type Dialect, typesBy } from './dialect.ts';

const LONGEST_VARCHAR = 16_777_216;

export const snowflake: Dialect = {
  // It reads a bare name as upper case, so this is the spelling that users need not quote.
  quote: (name) => identifier(/^[a-z_]\w*$/i.test(name) ? name.toUpperCase() : name),
  literal: backslashLiteral,
  maxNameBytes: 255,
  legal: (name) => name.replace(/^(?=(current_(date|time|timestamp|user)|localtime(stamp)?)$)|\p{Cc}/giu, '_'),
  type: typesBy({
    boolean: 'BOOLEAN',
    tinyint: 'NUMBER(3,0)',
    smallint: 'NUMBER(5,0)',
    integer: 'NUMBER(10,0)',
    bigint: 'NUMBER(19,0)',
    hugeint: 'VARCHAR(40)',
    utinyint: 'NUMBER(3,0)',
    usmallint: 'NUMBER(5,0)',
    uinteger: 'NUMBER(10,0)',
    ubigint: 'NUMBER(20,0)',
    decimal: (precision, scale) => (scale <= 37 ? `NUMBER(${precision},${scale})` : 'VARCHAR(41)'),
    float: 'FLOAT',
    double: 'FLOAT',
    text: (length) => (length && length <= LONGEST_VARCHAR ? `VARCHAR(${length})` : 'VARCHAR'),
    date: 'DATE',
    time: 'TIME(6)',
    timestamp: 'TIMESTAMP_NTZ(6)',
    timestamp_ns: 'TIMESTAMP_NTZ(9)',
    timestamptz: 'TIMESTAMP_TZ(6)',
    uuid: 'VARCHAR(36)',
    blob: 'BINARY',
    json: 'VARIANT',
    list: 'ARRAY',
    struct: 'OBJECT',
  }),
};
