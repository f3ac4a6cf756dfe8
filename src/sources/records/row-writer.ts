import type { Batch, FieldFate } from '../../model/source.ts';

/** A batch is full at the first line that passes this many characters. */
const BATCH_LENGTH = 256 * 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes
const NEEDS_CARE = /["\\\x00-\x1f\ud800-\udfff]/;
const LONE_SURROGATE = /\p{Surrogate}/u;

export type Cell = string | null | undefined;

/** Turns rows of text into landing lines. The caller awaits `flush` whenever `add` says so, and at the end. */
export class RowWriter {
  /** The fields that land. */
  readonly fields: string[];
  /** Fields that are no part of the record, such as the name of its sheet. */
  context: Record<string, string> | undefined;
  readonly #landed: { index: number; prefix: string; mask?: (value: string) => string | null }[];
  readonly #hidesSome: boolean;
  readonly #emit: (batch: Batch) => Promise<void>;
  #text = '';
  #rows = 0;
  #lastPosition = 0;

  constructor(fields: readonly string[], fates: readonly FieldFate[], emit: (batch: Batch) => Promise<void>) {
    const kept = fields
      .map((name, index) => ({ name, index, fate: fates[index] }))
      .filter(({ fate }) => fate !== 'drop');
    this.fields = kept.map(({ name }) => name);
    this.#landed = kept.map(({ name, index, fate }, place) => ({
      index,
      prefix: `${place ? ',' : ''}${JSON.stringify(name)}:`,
      mask: typeof fate === 'function' ? fate : undefined,
    }));
    this.#hidesSome = fates.some((fate) => fate !== 'keep');
    this.#emit = emit;
  }

  /** Positions must rise. `textFields` hold text that looks like a typed cell. Gives true when the batch is full. */
  add(cells: readonly Cell[], position = this.#lastPosition + 1, textFields?: string[]): boolean {
    let members = '';
    for (const { index, prefix, mask } of this.#landed) {
      const cell = cells[index] ?? null;
      const value = mask && cell !== null ? mask(cell) : cell;
      if (value === null) members += `${prefix}null`;
      else if (!NEEDS_CARE.test(value)) members += `${prefix}"${value}"`;
      else if (!LONE_SURROGATE.test(value)) members += prefix + JSON.stringify(value);
      else return this.reject(JSON.stringify(cells), 'a value holds half of a Unicode character', position);
    }
    const context = this.context ? `,"_context":${JSON.stringify(this.context)}` : '';
    const text = textFields ? `,"_text":${JSON.stringify(textFields)}` : '';
    return this.#append(`{"_data":{${members}}${context}${text},"_pos":${position}}\n`, position);
  }

  /** Lands a record that cannot be read. Its text is left out where it could show a field that must not land. */
  reject(raw: string, error: string, position = this.#lastPosition + 1): boolean {
    return this.#append(
      `${JSON.stringify({ _raw: this.#hidesSome ? null : raw, _error: error, _pos: position })}\n`,
      position,
    );
  }

  async flush(progress?: number): Promise<void> {
    const batch = { lines: Buffer.from(this.#text), rows: this.#rows, lastPosition: this.#lastPosition, progress };
    this.#text = '';
    this.#rows = 0;
    if (batch.rows > 0) await this.#emit(batch);
  }

  #append(line: string, position: number): boolean {
    this.#text += line;
    this.#rows++;
    this.#lastPosition = position;
    return this.#text.length >= BATCH_LENGTH;
  }
}
