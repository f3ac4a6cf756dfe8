// biome-ignore-all lint/style/noNonNullAssertion: the hot loop indexes bytes within a packet's bounds
import type { MysqlColumn } from './columns.ts';

const CHUNK_BYTES = 256 * 1024;
const [QUOTE, COMMA, LF] = [34, 44, 10];
/** A value starts with its length, or with one of these: NULL, or a length in 2, 3 or 8 more bytes. */
const [NULL, TWO_BYTES, THREE_BYTES] = [0xfb, 0xfc, 0xfd];
const SRID_BYTES = 4;
const HAS_SRID = 0x20000000;

export const hexOf = (bytes: Buffer) => `\\x${bytes.toString('hex')}`;

/** The server stores an SRID and then little-endian WKB. Other tools read EWKB, with the SRID after the type. */
function asEwkb(stored: Buffer): Buffer {
  const [srid, wkb] = [stored.subarray(0, SRID_BYTES), stored.subarray(SRID_BYTES)];
  if (!srid.some(Boolean)) return wkb;
  const ewkb = Buffer.concat([wkb.subarray(0, 5), srid, wkb.subarray(5)]);
  ewkb.writeUInt32LE(wkb.readUInt32LE(1) | HAS_SRID, 1);
  return ewkb;
}

/** Bytes become text here. The server's HEX() gives NULL for a result that is larger than max_allowed_packet. */
const SPELLINGS: Partial<Record<MysqlColumn['kind'], (bytes: Buffer) => string>> = {
  bytes: hexOf,
  geometry: (stored) => hexOf(asEwkb(stored)),
};

/** Turns the protocol's text rows into CSV, byte to byte. */
export class RowPackets {
  readonly #spellings: (((bytes: Buffer) => string) | undefined)[];
  #out = Buffer.allocUnsafeSlow(2 * CHUNK_BYTES);
  #length = 0;

  constructor(columns: MysqlColumn[]) {
    this.#spellings = columns.map(({ kind }) => SPELLINGS[kind]);
  }

  /** Gives true when a chunk is full. */
  add(packet: Buffer, start: number, end: number): boolean {
    const spellings = this.#spellings;
    const needed = this.#length + 2 * (end - start) + 4 * spellings.length + 1;
    if (needed > this.#out.length)
      this.#out = Buffer.concat([this.#out.subarray(0, this.#length)], needed + CHUNK_BYTES);
    const out = this.#out;
    let to = this.#length;
    for (let from = start, field = 0; from < end; field++) {
      let length = packet[from++]!;
      if (length !== NULL) {
        if (length > NULL) {
          const size = length === TWO_BYTES ? 2 : length === THREE_BYTES ? 3 : 8;
          length = packet.readUIntLE(from, Math.min(size, 6));
          from += size;
        }
        const stop = from + length;
        const spell = spellings[field];
        out[to++] = QUOTE;
        if (spell) {
          to += out.write(spell(packet.subarray(from, stop)), to, 'latin1');
          from = stop;
        }
        while (from < stop) {
          const byte = packet[from++]!;
          out[to++] = byte;
          if (byte === QUOTE) out[to++] = QUOTE;
        }
        out[to++] = QUOTE;
      }
      out[to++] = COMMA;
    }
    out[to - 1] = LF;
    this.#length = to;
    return to >= CHUNK_BYTES;
  }

  /** The rows so far. They are overwritten by the next `add`. */
  take(): Uint8Array {
    const chunk = this.#out.subarray(0, this.#length);
    this.#length = 0;
    return chunk;
  }
}
