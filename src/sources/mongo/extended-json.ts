// biome-ignore-all lint/style/noNonNullAssertion: the hot loop indexes a document whose lengths the server has checked
import { BSON, Decimal128 } from 'mongodb';
import type { ByteBuffer } from '../records/byte-buffer.ts';
import { BACKSLASH, COLON, COMMA, OPEN_LIST, OPEN_OBJECT, QUOTE } from '../records/json-scanner.ts';

/** By the BSON specification. */
const [DOUBLE, STRING, DOCUMENT, ARRAY, BINARY, OBJECT_ID, BOOLEAN, DATE, NULL] = [1, 2, 3, 4, 5, 7, 8, 9, 10];
const [INT32, INT64, DECIMAL] = [16, 18, 19];
const [UUID_SUBTYPE, UUID_BYTES] = [4, 16];
const YEAR_10000 = 253_402_300_800_000;
const [DAY, ZERO, EXPONENT_BIAS] = [86_400_000, 48, 6176];
const [OID_START, DECIMAL_START] = [Buffer.from('{"$oid":"'), Buffer.from('{"$numberDecimal":"')];
const CLOCK_AT = '{"$date":"1970-01-01T'.length;
const ESCAPES = Array.from({ length: 128 }, (_, byte) => JSON.stringify(String.fromCharCode(byte)).slice(1, -1));

/** Writes the documents of a BSON array one after another, and gives where each ends. */
export function writeDocuments(out: ByteBuffer, bson: Buffer): number[] {
  const ends = [];
  for (let at = 4; at < bson.length - 1; ends.push(out.length)) {
    while (bson[at++]! > 0);
    at = writeDocument(out, bson, at);
  }
  return ends;
}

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

function wrap(out: ByteBuffer, start: Buffer, text: string): void {
  out.copy(start);
  out.ascii(text);
  out.ascii('"}');
}

/** An amount of money is a small coefficient and a few places, which needs none of the driver's 128-bit arithmetic. */
function decimalText(bson: Buffer, at: number): string {
  const [coefficient, top] = [int64(bson, at), bson.readUInt32LE(at + 12)];
  const places = EXPONENT_BIAS - ((top >>> 17) & 0x3fff);
  const isSmall =
    typeof coefficient === 'number' && coefficient >= 0 && bson.readUInt32LE(at + 8) === 0 && (top & 0x1ffff) === 0;
  if (!isSmall || places < 0 || places > 6) return new Decimal128(bson.subarray(at, at + 16)).toString();
  const digits = String(coefficient).padStart(places + 1, '0');
  return (top >>> 31 ? '-' : '') + (places ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits);
}

/** A wrapper for each day, into which the time is put. Making a date's text takes longer than all else in a document. */
const days = new Map<number, Buffer>();

function writeDate(out: ByteBuffer, time: number): void {
  const day = (time / DAY) | 0;
  let wrapper = days.get(day);
  if (!wrapper) {
    if (days.size > 100_000) days.clear();
    days.set(day, (wrapper = Buffer.from(`{"$date":"${new Date(time).toISOString().slice(0, 11)}00:00:00.000Z"}`)));
  }
  const clock = (time - day * DAY) | 0;
  const [seconds, millis] = [(clock / 1000) | 0, clock % 1000];
  putTwoDigits(wrapper, CLOCK_AT, (seconds / 3600) | 0);
  putTwoDigits(wrapper, CLOCK_AT + 3, ((seconds / 60) | 0) % 60);
  putTwoDigits(wrapper, CLOCK_AT + 6, seconds % 60);
  wrapper[CLOCK_AT + 9] = ZERO + ((millis / 100) | 0);
  putTwoDigits(wrapper, CLOCK_AT + 10, millis % 100);
  out.copy(wrapper);
}

function putTwoDigits(bytes: Buffer, at: number, number: number): void {
  bytes[at] = ZERO + ((number / 10) | 0);
  bytes[at + 1] = ZERO + (number % 10);
}

/** Gives the offset after the value, or undefined for a rare type. */
function writeValue(out: ByteBuffer, bson: Buffer, type: number, at: number): number | undefined {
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
      out.integer(bson.readInt32LE(at));
      return at + 4;
    case INT64: {
      const long = int64(bson, at);
      if (typeof long === 'number') out.integer(long);
      else out.ascii(String(long));
      return at + 8;
    }
    case DOUBLE:
      out.ascii(double(bson.readDoubleLE(at)));
      return at + 8;
    case DECIMAL:
      wrap(out, DECIMAL_START, decimalText(bson, at));
      return at + 16;
    case BOOLEAN:
      out.ascii(bson[at] ? 'true' : 'false');
      return at + 1;
    case NULL:
      out.ascii('null');
      return at;
    case OBJECT_ID:
      wrap(out, OID_START, bson.toString('hex', at, at + 12));
      return at + 12;
    case DATE: {
      const time = int64(bson, at);
      if (time >= 0 && time < YEAR_10000) writeDate(out, Number(time));
      else out.ascii(`{"$date":{"$numberLong":"${time}"}}`);
      return at + 8;
    }
    case BINARY: {
      if (bson[at + 4] !== UUID_SUBTYPE || bson.readInt32LE(at) !== UUID_BYTES) return undefined;
      const hex = bson.toString('hex', at + 5, at + 5 + UUID_BYTES);
      out.ascii(`{"$uuid":"${hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}"}`);
      return at + 5 + UUID_BYTES;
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
