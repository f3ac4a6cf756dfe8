import type { Batch, FieldFate } from '../../model/source.ts';
import { type Padded, padded } from './byte-buffer.ts';
import { CLOSE_OBJECT, OPEN_OBJECT } from './json-scanner.ts';
import { LineBuffer } from './line-buffer.ts';

export type Cell = string | null | undefined;

interface LandedField {
  name: string;
  index: number;
  prefix: Padded;
  mask: ((value: string) => string | null) | undefined;
  mayBePadded: boolean;
}

const isSpace = (code: number) => code <= 32 || code === 0xa0;

export const hasSpaceAround = (text: string) =>
  text !== '' && (isSpace(text.charCodeAt(0)) || isSpace(text.charCodeAt(text.length - 1)));

/** Turns rows of text into landing lines. The caller awaits `flush` whenever `add` says so, and at the end. */
export class RowWriter {
  /** The fields that land. */
  readonly fields: string[];
  /** Fields that are no part of the record, such as the name of its sheet. */
  context: Record<string, string> | undefined;
  readonly #landed: LandedField[];
  readonly #hidesSome: boolean;
  readonly #lines: LineBuffer;

  constructor(fields: readonly string[], fates: readonly FieldFate[], emit: (batch: Batch) => Promise<void>) {
    const kept = fields
      .map((name, index) => ({ name, index, fate: fates[index] }))
      .filter(({ fate }) => fate !== 'drop');
    this.fields = kept.map(({ name }) => name);
    this.#landed = kept.map(({ name, index, fate }, place) => ({
      name,
      index,
      prefix: padded(Buffer.from(`${place ? ',' : ''}${JSON.stringify(name)}:`)),
      mask: typeof fate === 'function' ? fate : undefined,
      mayBePadded: false,
    }));
    this.#hidesSome = fates.some((fate) => fate !== 'keep');
    this.#lines = new LineBuffer(emit);
  }

  /** The fields that may have had spaces around a value so far. */
  get padded(): string[] {
    return this.#landed.flatMap(({ name, mayBePadded }) => (mayBePadded ? name : []));
  }

  /** Positions must rise. `textFields` hold text that looks like a typed cell. Gives true when the batch is full. */
  add(cells: readonly Cell[], position = this.#lines.lastPosition + 1, textFields?: string[]): boolean {
    const lines = this.#lines;
    const start = lines.length;
    lines.begin();
    lines.byte(OPEN_OBJECT);
    for (const field of this.#landed) {
      const cell = cells[field.index] ?? null;
      const value = field.mask && cell !== null ? field.mask(cell) : cell;
      lines.copyPadded(field.prefix);
      if (value === null) lines.ascii('null');
      else if (!lines.string(value)) {
        lines.length = start;
        return this.reject(JSON.stringify(cells), 'a value holds half of a Unicode character', position);
      }
      if (value && hasSpaceAround(value)) field.mayBePadded = true;
    }
    lines.byte(CLOSE_OBJECT);
    if (this.context) lines.text(`,"_context":${JSON.stringify(this.context)}`);
    if (textFields) lines.text(`,"_text":${JSON.stringify(textFields)}`);
    lines.end(position);
    return lines.isFull;
  }

  /** Lands a record that cannot be read. Its text is left out where it could show a field that must not land. */
  reject(raw: string, error: string, position = this.#lines.lastPosition + 1): boolean {
    this.#lines.reject(this.#hidesSome ? null : raw, error, position);
    return this.#lines.isFull;
  }

  flush(progress?: number): Promise<void> {
    return this.#lines.flush(progress);
  }
}
