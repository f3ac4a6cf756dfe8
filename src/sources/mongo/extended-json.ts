// biome-ignore-all lint/style/noNonNullAssertion: the hot loop indexes a document whose lengths the server has checked
import { BSON, Decimal128 } from 'mongodb';
import type { ByteBuffer } from '../records/byte-buffer.ts';
import { BACKSLASH, COLON, COMMA, OPEN_LIST, OPEN_OBJECT, QUOTE } from '../records/json-scanner.ts';

/** By the BSON specification. */
const [DOUBLE, STRING, DOCUMENT, ARRAY, BINARY, OBJECT_ID, BOOLEAN, DATE, NULL] = [1, 2, 3, 4, 5, 7, 8, 9, 10];
const [INT32, INT64, DECIMAL] = [16, 18, 19];
const [UUID_SUBTYPE, UUID_BYTES] = [4, 16];
const YEAR_10000 = 253_402_300_800_000;
const ESCAPES = Array.from({ length: 128 }, (_, byte) => JSON.stringify(String.fromCharCode(byte)).slice(1, -1));

/**
 * Writes a BSON document as relaxed Extended JSON, and gives the offset after it. The driver's own way, through
 * objects, is five times slower and rounds an Int64.
 */
export function writeDocument(out: ByteBuffer, bson: Buffer, start = 0, open = OPEN_OBJECT): number {
  const last = start + bson.readInt32LE(start) - 1;
  out.byte(open);
  for (let at = start + 4; at < last; ) {
    if (at > start + 4) out.byte(COMMA);
    let nameEnd = at + 1;
    while (bson[nameEnd]! > 0) nameEnd++;
    if (open === OPEN_OBJECT) {
      writeString(out, bson, at + 1, nameEnd);
      out.byte(COLON);
    }
    at = writeValue(out, bson, bson[at]!, nameEnd + 1) ?? writeRare(out, bson, start, at);
  }
  out.byte(open + 2);
  return last + 1;
}

function writeString(out: ByteBuffer, bson: Buffer, start: number, end: number): void {
  out.byte(QUOTE);
  let from = start;
  for (let at = start; at < end; at++) {
    const byte = bson[at]!;
    if (byte >= 32 && byte !== QUOTE && byte !== BACKSLASH) continue;
    out.copy(bson, from, at);
    out.ascii(ESCAPES[byte]!);
    from = at + 1;
  }
  out.copy(bson, from, end);
  out.byte(QUOTE);
}

function int64(bson: Buffer, at: number): number | bigint {
  const number = bson.readInt32LE(at + 4) * 2 ** 32 + bson.readUInt32LE(at);
  return Number.isSafeInteger(number) ? number : bson.readBigInt64LE(at);
}

function double(value: number): string {
  if (!Number.isFinite(value)) return `{"$numberDouble":"${value}"}`;
  const text = Object.is(value, -0) ? '-0' : String(value);
  return Number.isInteger(value) && !text.includes('e') ? `${text}.0` : text;
}

/** Gives the offset after the value, or undefined for a rare type. */
function writeValue(out: ByteBuffer, bson: Buffer, type: number, at: number): number | undefined {
  const wrote = (json: string, length: number) => {
    out.ascii(json);
    return at + length;
  };
  switch (type) {
    case STRING: {
      const end = at + 4 + bson.readInt32LE(at);
      writeString(out, bson, at + 4, end - 1);
      return end;
    }
    case DOCUMENT:
    case ARRAY:
      return writeDocument(out, bson, at, type === ARRAY ? OPEN_LIST : OPEN_OBJECT);
    case INT32:
      return wrote(String(bson.readInt32LE(at)), 4);
    case INT64:
      return wrote(String(int64(bson, at)), 8);
    case DOUBLE:
      return wrote(double(bson.readDoubleLE(at)), 8);
    case DECIMAL:
      return wrote(`{"$numberDecimal":"${new Decimal128(bson.subarray(at, at + 16))}"}`, 16);
    case BOOLEAN:
      return wrote(bson[at] ? 'true' : 'false', 1);
    case NULL:
      return wrote('null', 0);
    case OBJECT_ID:
      return wrote(`{"$oid":"${bson.toString('hex', at, at + 12)}"}`, 12);
    case DATE: {
      const time = int64(bson, at);
      const isIso = time >= 0 && time < YEAR_10000;
      return wrote(`{"$date":${isIso ? `"${new Date(Number(time)).toISOString()}"` : `{"$numberLong":"${time}"}`}}`, 8);
    }
    case BINARY: {
      if (bson[at + 4] !== UUID_SUBTYPE || bson.readInt32LE(at) !== UUID_BYTES) return undefined;
      const hex = bson.toString('hex', at + 5, at + 5 + UUID_BYTES);
      return wrote(`{"$uuid":"${hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}"}`, 5 + UUID_BYTES);
    }
    default:
      return undefined;
  }
}

/** Hands one element to the driver, as a document of its own. */
function writeRare(out: ByteBuffer, bson: Buffer, documentStart: number, at: number): number {
  const [, , , offset = 0, length = 0] =
    [...BSON.onDemand.parseToElements(bson, documentStart)].find(([, name]) => name === at + 1) ?? [];
  const alone = Buffer.concat([
    Buffer.of(0, 0, 0, 0, bson[at]!, 0),
    bson.subarray(offset, offset + length),
    Buffer.of(0),
  ]);
  alone.writeInt32LE(alone.length);
  const value = BSON.deserialize(alone, { promoteValues: false, bsonRegExp: true })[''];
  out.text(BSON.EJSON.stringify(value ?? null, { relaxed: false }));
  return offset + length;
}
