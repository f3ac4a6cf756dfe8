import type { Comparison, Dialect } from '../engine.ts';
import { parseStamp, type Stamp } from '../stamp.ts';
import type { MysqlColumn } from './columns.ts';
import { identifier, literal } from './quoting.ts';

const A_DAY = 86_400;
/** Every byte of these has its character in Unicode. */
const WHOLLY_MAPPED = /^(utf|ucs2|latin1|binary)/;
/** The protocol's scale for a number with no fixed decimals. */
const FLOATING = 31;
const LONG_VALUE_BYTES = 1024;

export const isDated = ({ kind }: MysqlColumn) => ['date', 'timestamp', 'instant'].includes(kind);

/** Not zero, nor 2024-00-00, nor 30 February, all of which a lenient sql_mode stores. */
export const isRealDate = (value: string) =>
  `DAYOFMONTH(${value}) BETWEEN 1 AND DAYOFMONTH(LAST_DAY(${value})) AND YEAR(${value}) > 0`;

/** The server turns a byte that has no character into `?`. What is sent in its place is no UTF-8, and stops the load. */
function withoutGuesses(value: string): string {
  const converted = `CONVERT(${value} USING utf8mb4)`;
  const others = (text: string) => `CHAR_LENGTH(REPLACE(${text}, '?', ''))`;
  return `IF(${others(converted)} < ${others(value)}, x'ff', CAST(${converted} AS BINARY))`;
}

function text({ kind, scale, charset }: MysqlColumn, value: string): string {
  // The server prints six digits of a FLOAT, and rounds a DOUBLE(m,d).
  if (kind === 'float' || (kind === 'double' && scale < FLOATING)) return `(${value} * 1e0)`;
  if (kind === 'bit') return `CAST(${value} AS UNSIGNED)`;
  if (kind === 'text' && charset && !WHOLLY_MAPPED.test(charset)) return withoutGuesses(value);
  if (kind !== 'instant') return value;
  // In the session's zone, the hour in which the clocks go back would come twice.
  const utc = `TIMESTAMPADD(MICROSECOND, UNIX_TIMESTAMP(${value}) * 1000000, TIMESTAMP'1970-01-01 00:00:00')`;
  return `IF(UNIX_TIMESTAMP(${value}) > 0, CONCAT(${utc}, '+00'), CONCAT(${value}))`;
}

/** Only the seconds since 1970 are exact, and only the column itself, a day wider, can use an index. */
function compareInstant(name: string, operator: Comparison, { local, fraction, zone }: Stamp): string {
  const seconds = Date.parse(`${local.replace(' ', 'T')}${zone}`) / 1000;
  const loose = (sign: '>' | '<', shift: number) => {
    const day = new Date(1000 * (seconds + shift)).toJSON().slice(0, 19).replace('T', ' ');
    return day > '1971' && day < '2038' ? [`${name} ${sign} '${day}'`] : [];
  };
  return [
    ...(operator.startsWith('<') ? [] : loose('>', -A_DAY)),
    ...(operator.startsWith('>') ? [] : loose('<', A_DAY)),
    `IF(${name} <=> NULL, NULL, COALESCE(UNIX_TIMESTAMP(${name}), 0)) ${operator} ${seconds}${fraction}`,
  ].join(' AND ');
}

/** MySQL passes a maximum through local time, which in the hour that comes twice could put it an hour ahead. */
function isClearOfClockChanges(name: string): string {
  const local = (shift: string) => `FROM_UNIXTIME(UNIX_TIMESTAMP(${name}) ${shift} 7200)`;
  return `TIMESTAMPDIFF(MINUTE, ${local('-')}, ${local('+')}) = 240`;
}

export const dialect: Dialect<MysqlColumn> = {
  identifier,
  text,
  literal(column, value) {
    if (column.kind === 'bytes') return `x'${Buffer.from(value.slice(2), 'hex').toString('hex')}'`;
    const stamp = isDated(column) && parseStamp(value);
    if (stamp) return literal(stamp.local + stamp.fraction);
    // Against a quoted number, the server would compare doubles.
    return column.order !== 'text' && /^-?\d+(\.\d+)?$/.test(value) ? value : literal(value);
  },
  compare(column, operator, value) {
    if (!isDated(column)) return undefined;
    const [name, stamp] = [identifier(column.name), parseStamp(value)];
    // A strict sql_mode refuses a zero date even as a bound.
    if (!stamp) return `CONCAT(${name}) ${operator} ${literal(value)}`;
    return column.kind === 'instant' && stamp.zone ? compareInstant(name, operator, stamp) : undefined;
  },
  isNull: (operand) => `${operand} <=> NULL`,
  isUnset(column) {
    const name = identifier(column.name);
    // MySQL takes a bound outside a TIMESTAMP's range for zero, and nothing is below that.
    const earliest = column.kind === 'instant' ? '1970-01-03' : '0001-01-01';
    return isDated(column) ? `${name} <=> NULL OR ${name} < '${earliest}'` : undefined;
  },
  isOrdinary(column) {
    const name = identifier(column.name);
    if (column.kind === 'instant') return isClearOfClockChanges(name);
    return isDated(column) ? isRealDate(name) : undefined;
  },
  utcNow: 'SELECT UTC_TIMESTAMP(6)',
  /** An exact sum of 64 bits from each row's SHA-256. Long values are hashed first, or CONCAT would give up with NULL. */
  checksum(texts) {
    const part = (value: string) =>
      `COALESCE(CONCAT(LENGTH(${value}), ':', IF(LENGTH(${value}) > ${LONG_VALUE_BYTES}, SHA2(${value}, 256), CAST(${value} AS BINARY))), '-')`;
    const digest = `SHA2(CONCAT_WS(',', ${texts.map(part).join(', ')}), 256)`;
    return `CONCAT_WS(':', COUNT(*), SUM(CAST(CONV(LEFT(${digest}, 16), 16, 10) AS UNSIGNED)))`;
  },
};
