import { type Encoding, isTypedByPeople } from '../../model/load.ts';
import { grouped } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import type { FieldFate, ReadRequest } from '../../model/source.ts';

export const MAX_FIELDS = 5000;

export interface RecordField {
  name: string;
  /** As it was last spelled, with its quotes. */
  spelling: Buffer;
  fate: FieldFate;
  /** The field that came after it last time, which is nearly always the one that comes now. */
  next?: RecordField;
  /** The number of the last record that had it. */
  lastRecord: number;
  /** Its fate has been decided along with the other fields of a record that has it. */
  isJudged: boolean;
  /** With how many records it has landed. */
  landed: number;
  hasExactText: boolean;
  isNested: boolean;
  /** It has landed in a line's `_context`. */
  isContext: boolean;
}

export interface FieldChoice {
  fates?: ReadRequest['fates'];
  /** Fields that the source is known to have, whether or not this read brings them. */
  declared?: readonly string[];
  /** No other field lands, as in a read of keys alone. */
  only?: readonly string[];
  /** The default is `json`. With `text`, fields match columns in any spelling. */
  encoding?: Encoding;
}

/** The fields that a stream of records has shown so far, each with its fate. */
export class RecordFields {
  /** Stands before each record's first field. */
  readonly start: Pick<RecordField, 'next'> = {};
  readonly #byName = new Map<string, RecordField>();
  readonly #choice: FieldChoice;
  readonly #most: number;
  #isSettled = false;

  constructor(choice: FieldChoice, most = MAX_FIELDS) {
    this.#most = most;
    this.#choice = choice;
  }

  get all(): RecordField[] {
    return [...this.#byName.values()];
  }

  named(name: string): RecordField {
    const known = this.#byName.get(name);
    if (known) return known;
    if (this.#byName.size >= this.#most) {
      throw failure('unreadable', `the records have more than the limit of ${grouped(this.#most)} different fields`, {
        help: 'check that the path leads to the records, and not to an object that is keyed by their ids',
      });
    }
    const spelling = Buffer.from(JSON.stringify(name));
    const field = {
      name,
      spelling,
      fate: 'keep' as const,
      next: undefined,
      lastRecord: 0,
      isJudged: false,
      landed: 0,
      hasExactText: false,
      isNested: false,
      isContext: false,
    };
    this.#byName.set(name, field);
    this.#isSettled = false;
    return field;
  }

  /** Notes that a record has a field. Gives false if it had it already. */
  meet(field: RecordField, record: number): boolean {
    const isFirst = field.lastRecord !== record;
    field.lastRecord = record;
    if (!field.isJudged) this.#isSettled = false;
    return isFirst;
  }

  /** Decides the fates anew if a field has appeared. */
  settle(): void {
    if (this.#isSettled) return;
    const { fates, only, encoding, declared = [] } = this.#choice;
    const record = Math.max(...this.all.map(({ lastRecord }) => lastRecord));
    // A field that no record has had is the context's.
    const inRecord = this.all.filter(({ lastRecord }) => lastRecord === record || lastRecord === 0);
    const decided = fates?.(
      [...new Set([...this.#byName.keys(), ...declared])],
      isTypedByPeople(encoding),
      only ? [] : inRecord.map(({ name }) => name),
    );
    for (const field of inRecord) field.isJudged = true;
    this.all.forEach((field, index) => {
      field.fate = only && !only.includes(field.name) ? 'drop' : (decided?.[index] ?? 'keep');
    });
    this.#isSettled = true;
  }
}
