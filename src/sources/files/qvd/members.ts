// biome-ignore-all lint/style/noNonNullAssertion: a row's places have been checked against the symbols
import type { FieldFate, Rewrite } from '../../../model/source.ts';
import { ByteBuffer, type Padded, padded } from '../../records/byte-buffer.ts';
import { type QvdField, symbolBytes } from './header.ts';
import type { QvdFile } from './qvd-file.ts';
import { NULL_PLACE } from './rows.ts';
import { symbolValue } from './symbol-value.ts';
import { type QvdSymbol, SymbolReader } from './symbols.ts';

/** A block has 1,024 symbols, or as many fewer as keep it near its usual size. */
const [MOST_BLOCK_BITS, USUAL_BLOCK_BYTES] = [10, 256 * 1024];
const MAX_BLOCK_BYTES = 256 * 1024 * 1024;

/** Each symbol's value as JSON, and then any other text that it shows. Two of `starts` are a symbol's own. */
interface Block {
  json: Padded;
  starts: Int32Array;
}

const scratch = new ByteBuffer();

/**
 * A field's symbols as members of a landing line, each written out once. They are made a block at a time when rows
 * first need them, and let go after the last row that does. Qlik stores symbols in the order that rows first use them,
 * so a field that is unique to each row takes hardly any memory.
 */
export class Members {
  readonly #qvd: QvdFile;
  readonly #field: QvdField;
  readonly #reader: SymbolReader;
  readonly #valueOf: (symbol: QvdSymbol) => string;
  readonly #rewrite: Rewrite | undefined;
  readonly #key: Padded;
  readonly #bits: number;
  readonly #blocks: (Block | undefined)[] = [];
  /** For each block, the last group of rows that uses it; and the other way round. */
  readonly #lastUse: Int32Array;
  readonly #expiring = new Map<number, number[]>();

  constructor(qvd: QvdFile, field: QvdField, fate: FieldFate | undefined) {
    this.#qvd = qvd;
    this.#field = field;
    this.#reader = new SymbolReader(qvd, field);
    this.#valueOf = symbolValue(field);
    this.#rewrite = typeof fate === 'function' ? fate : undefined;
    this.#key = padded(Buffer.from(`,${JSON.stringify(field.name)}:`));
    const fitting = Math.floor(Math.log2(USUAL_BLOCK_BYTES / symbolBytes(field)));
    this.#bits = Math.max(0, Math.min(MOST_BLOCK_BITS, fitting));
    this.#lastUse = new Int32Array(Math.ceil(field.symbols / 2 ** this.#bits)).fill(-1);
  }

  get hasSeveralBlocks(): boolean {
    return this.#lastUse.length > 1;
  }

  foresee(group: number, places: Int32Array): void {
    for (let row = 0; row < places.length; row++) {
      const place = places[row]!;
      if (place !== NULL_PLACE) this.#lastUse[place >> this.#bits] = group;
    }
  }

  release(group: number): void {
    for (const block of this.#expiring.get(group) ?? []) this.#blocks[block] = undefined;
    this.#expiring.delete(group);
  }

  /** Gives true if the row has a text to show as well. */
  writeValue(place: number, line: ByteBuffer, isFirst: boolean): boolean {
    line.copyPadded(this.#key, isFirst ? 1 : 0);
    if (place === NULL_PLACE) {
      line.ascii('null');
      return false;
    }
    const { json, starts } = this.#blocks[place >> this.#bits] ?? this.#readThrough(place >> this.#bits);
    const at = this.#indexOf(place);
    line.copyPadded(json, starts[at]!, starts[at + 1]!);
    return starts[at + 1] !== starts[at + 2];
  }

  /** Gives true if it wrote. */
  writeShown(place: number, line: ByteBuffer, isFirst: boolean): boolean {
    if (place === NULL_PLACE) return false;
    const { json, starts } = this.#blocks[place >> this.#bits]!;
    const at = this.#indexOf(place) + 1;
    if (starts[at] === starts[at + 1]) return false;
    line.copyPadded(this.#key, isFirst ? 1 : 0);
    line.copyPadded(json, starts[at]!, starts[at + 1]!);
    return true;
  }

  #indexOf(place: number): number {
    return 2 * (place & ((1 << this.#bits) - 1));
  }

  #readThrough(wanted: number): Block {
    for (;;) {
      const index = this.#blocks.length;
      const block = this.#readBlock(Math.min(1 << this.#bits, this.#field.symbols - (index << this.#bits)));
      const group = this.#lastUse[index] ?? -1;
      this.#blocks.push(block);
      const expiring = this.#expiring.get(group) ?? [];
      expiring.push(index);
      this.#expiring.set(group, expiring);
      if (index === wanted) return block;
    }
  }

  #readBlock(count: number): Block {
    const rewrite = this.#rewrite;
    const starts = new Int32Array(2 * count + 1);
    scratch.length = 0;
    for (let index = 0; index < count; index++) {
      const symbol = this.#reader.next();
      const value = this.#valueOf(symbol);
      const text = symbol.text ?? value;
      // A masked column is text, so it is the text that is hidden.
      if (rewrite) scratch.text(JSON.stringify(rewrite(rewrite.prunes ? value : text)));
      else scratch.string(value);
      starts[2 * index + 1] = scratch.length;
      if (text !== value && (!rewrite || rewrite.prunes)) scratch.string(text);
      starts[2 * index + 2] = scratch.length;
      if (scratch.length > MAX_BLOCK_BYTES)
        throw this.#qvd.damaged(`${count} values of ${this.#field.name} are longer than the limit of 256 MB`);
    }
    return { json: padded(scratch.written), starts };
  }
}
