import type { FieldFate, Rewrite } from '../../../model/source.ts';
import type { QvdField } from './header.ts';
import { Pieces, type PieceWriter } from './pieces.ts';
import type { QvdFile } from './qvd-file.ts';
import { NULL_PLACE } from './rows.ts';
import { symbolValue } from './symbol-value.ts';
import { type QvdSymbol, SymbolReader } from './symbols.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes
const NEEDS_ESCAPE = /["\\\x00-\x1f]/;
const BLOCK_BITS = 10;
export const BLOCK_SYMBOLS = 1 << BLOCK_BITS;
const BLOCK_CHARACTERS = 256 * 1024 * 1024;

interface Block {
  values: Pieces;
  /** Absent where no symbol has a text besides its value. */
  shown?: Pieces;
}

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
  readonly #key: string;
  readonly #null: Pieces;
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
    this.#key = `${JSON.stringify(field.name)}:`;
    this.#null = new Pieces([`${this.#key}null,`]);
    this.#lastUse = new Int32Array(Math.ceil(field.symbols / BLOCK_SYMBOLS)).fill(-1);
  }

  foresee(group: number, places: Int32Array): void {
    for (const place of places) if (place !== NULL_PLACE) this.#lastUse[place >> BLOCK_BITS] = group;
  }

  release(group: number): void {
    for (const block of this.#expiring.get(group) ?? []) this.#blocks[block] = undefined;
    this.#expiring.delete(group);
  }

  /** Gives true if the row may have a text to show as well. */
  writeValue(place: number, line: PieceWriter): boolean {
    if (place === NULL_PLACE) {
      line.copy(this.#null, 0);
      return false;
    }
    const { values, shown } = this.#blocks[place >> BLOCK_BITS] ?? this.#readThrough(place >> BLOCK_BITS);
    line.copy(values, place & (BLOCK_SYMBOLS - 1));
    return shown?.has(place & (BLOCK_SYMBOLS - 1)) ?? false;
  }

  writeShown(place: number, line: PieceWriter): void {
    const shown = place === NULL_PLACE ? undefined : this.#blocks[place >> BLOCK_BITS]?.shown;
    if (shown) line.copy(shown, place & (BLOCK_SYMBOLS - 1));
  }

  #readThrough(wanted: number): Block {
    for (;;) {
      const index = this.#blocks.length;
      const block = this.#readBlock(Math.min(BLOCK_SYMBOLS, this.#field.symbols - index * BLOCK_SYMBOLS));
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
    const values: string[] = [];
    let shown: string[] | undefined;
    for (let index = 0, characters = 0; index < count; index++) {
      const symbol = this.#reader.next();
      const value = this.#valueOf(symbol);
      const text = symbol.text ?? value;
      if ((characters += text.length) > BLOCK_CHARACTERS)
        throw this.#qvd.damaged(`${count} values of ${this.#field.name} are longer than the limit of 256 MB`);
      // A masked column is text, so it is the text that is hidden.
      values.push(rewrite ? JSON.stringify(rewrite(rewrite.prunes ? value : text)) : escaped(value));
      if (text !== value && (!rewrite || rewrite.prunes))
        (shown ??= Array(count).fill(''))[index] = `${this.#key}"${escaped(text)}",`;
    }
    const quote = rewrite ? '' : '"';
    return { values: new Pieces(values, this.#key + quote, `${quote},`), shown: shown && new Pieces(shown) };
  }
}

const escaped = (text: string) => (NEEDS_ESCAPE.test(text) ? JSON.stringify(text).slice(1, -1) : text);
