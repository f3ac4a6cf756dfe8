// biome-ignore-all lint/style/noNonNullAssertion: the hot loops index arrays that they have just filled
import { compactJson } from '../../model/json.ts';
import type { SliceFacts } from '../../model/load.ts';
import { MAX_RECORD_BYTES } from '../../model/load.ts';
import type { Batch, FieldFate } from '../../model/source.ts';
import type { JsonPage } from './json-page.ts';
import { CLOSE_OBJECT, COLON, COMMA, JsonScanner, OPEN_LIST, OPEN_OBJECT, QUOTE } from './json-scanner.ts';
import { LineBuffer } from './line-buffer.ts';
import { type FieldChoice, type RecordField, RecordFields } from './record-fields.ts';
import { RecordMembers } from './record-members.ts';

export interface RecordOptions extends FieldChoice {
  /** Rewrites a nested value's JSON, as to take a protocol's own members out of it. */
  tidy?(json: string, field: string): string;
  /** False for a member that lands, and is not reported as one of the source's fields. */
  isField?(name: string): boolean;
  /** The `_context` of every line, where the caller has seen to its fates and reports its fields. */
  injected?: Record<string, string>;
}

/**
 * Lands JSON records as they came. The caller awaits `flush` whenever `isFull`, and `finish` at the end. A record that
 * is JSON and no table row lands as an error; text that is no JSON throws a `JsonError`, and leaves nothing behind.
 */
export class RecordWriter {
  readonly #options: RecordOptions;
  readonly #fields: RecordFields;
  readonly #lines: LineBuffer;
  #context: { field: RecordField; value: string }[] = [];
  #suffix: string | undefined;
  #pages = 0;
  #landed = 0;
  readonly #members: RecordMembers;

  constructor(options: RecordOptions, emit: (batch: Batch) => Promise<void>) {
    this.#options = options;
    this.#fields = new RecordFields(options);
    this.#members = new RecordMembers(this.#fields);
    this.#lines = new LineBuffer(emit);
  }

  get isFull(): boolean {
    return this.#lines.isFull;
  }

  /** Fields that the records from now on get beside their own, such as their parent's key. */
  #setContext(context: Record<string, string> | undefined): void {
    this.#context = Object.entries(context ?? {}).map(([name, value]) => ({ field: this.#fields.named(name), value }));
    this.#suffix = undefined;
  }

  /** Pages must be written one at a time. On a shared key, a later one wins. */
  async writePage(page: JsonPage, { context, progress }: { context?: Record<string, string>; progress?: number } = {}) {
    this.#pages++;
    this.#setContext(context);
    const scanner = new JsonScanner(page.bytes);
    for (let index = 0; index < page.count; index++) {
      this.add(scanner, page.spans[2 * index]!);
      if (this.isFull) await this.flush(progress);
    }
  }

  /** Lands the value at an offset of valid UTF-8, and gives its end. Positions must rise. With `endsText`, nothing may follow it. */
  add(scanner: JsonScanner, start: number, position = this.#lines.lastPosition + 1, endsText = false): number {
    const { bytes } = scanner;
    const isObject = bytes[start] === OPEN_OBJECT;
    const end = isObject ? this.#members.read(scanner, start) : scanner.value(start);
    if (endsText) scanner.end(end);
    const { repeated } = this.#members;
    const fault =
      (!isObject && 'the record is not a JSON object') ||
      (repeated !== undefined && `the record has the field ${repeated} twice`) ||
      (scanner.sawLoneSurrogate && 'a value holds half of a Unicode character') ||
      (end - start > MAX_RECORD_BYTES && `the record is larger than the limit of ${MAX_RECORD_BYTES >> 20} MiB`);
    if (fault) {
      this.reject(bytes.toString('utf8', start, end), fault, position);
      return end;
    }
    this.#fields.settle();
    this.#write(scanner, start, end, position);
    return end;
  }

  /** Lands a record that cannot be read. */
  reject(raw: string, error: string, position = this.#lines.lastPosition + 1): void {
    this.#lines.reject(this.#options.fates?.hidesSome ? null : raw, error, position);
  }

  flush(progress?: number): Promise<void> {
    return this.#lines.flush(progress);
  }

  async finish(): Promise<SliceFacts> {
    await this.flush();
    const { encoding = 'json', isField = () => true } = this.#options;
    const landed = this.#fields.all.filter(({ name, landed, isContext }) => (landed > 0 || isContext) && isField(name));
    const those = (test: (field: RecordField) => boolean) =>
      landed.some(test) ? landed.filter(test).map(({ name }) => name) : undefined;
    return {
      fields: landed.map(({ name }) => name),
      encoding,
      positions: 'row',
      exact: those(({ hasExactText }) => hasExactText),
      nested: those(({ isNested }) => isNested),
      allUnreadable: (this.#landed === 0 && this.#lines.lastPosition > 0) || undefined,
      context: those(({ isContext }) => isContext),
      leftOut: those((field) => !field.isContext && field.landed < this.#landed),
      paged: this.#pages > 1 || undefined,
    };
  }

  /** The end of a line, after `_data`. A record's own field is never replaced by the context's. */
  #suffixOf(record: number): string {
    const isOwn = ({ field }: { field: RecordField }) => field.lastRecord === record;
    const hasOwn = this.#context.some(isOwn);
    if (this.#suffix !== undefined && !hasOwn) return this.#suffix;
    const landed = this.#context.flatMap((entry) => {
      const { field, value } = entry;
      if (field.fate === 'drop' || isOwn(entry)) return [];
      field.isContext = true;
      return [[field.name, field.fate === 'keep' ? value : field.fate(value)]];
    });
    landed.push(...Object.entries(this.#options.injected ?? {}));
    const context = landed.length ? `,"_context":${JSON.stringify(Object.fromEntries(landed))}` : '';
    const suffix = context + (this.#pages ? `,"_page":${this.#pages}` : '');
    this.#suffix = hasOwn ? undefined : suffix;
    return suffix;
  }

  /** Most records are copied in one piece. Only a member that changes is made into a string. */
  #write(scanner: JsonScanner, start: number, end: number, position: number): void {
    const { bytes, sawLineBreak } = scanner;
    const { tidy } = this.#options;
    const lines = this.#lines;
    const { record, count, fields, starts, ends, fragile } = this.#members;
    const isRewritten = (index: number) =>
      fields[index]!.fate !== 'keep' || ((sawLineBreak || tidy !== undefined) && isNested(bytes[starts[index]!]!));
    let isWhole = !sawLineBreak;
    for (let index = 0; isWhole && index < count; index++) isWhole = !isRewritten(index);
    lines.begin();
    if (isWhole) lines.copy(bytes, start, end - 1);
    let [exact, written] = ['', 0];
    for (let index = 0; index < count; index++) {
      const field = fields[index]!;
      if (field.fate === 'drop') continue;
      field.landed++;
      if (isNested(bytes[starts[index]!]!)) field.isNested = true;
      if (isWhole && !fragile[index]) continue;
      const [from, to] = [starts[index]!, ends[index]!];
      const json = isRewritten(index) ? this.#rewritten(scanner, field.name, field.fate, from, to) : undefined;
      if (!isWhole) {
        lines.byte(written++ ? COMMA : OPEN_OBJECT);
        lines.copy(field.spelling);
        lines.byte(COLON);
        if (json === undefined) lines.copy(bytes, from, to);
        else lines.text(json);
      }
      if (!fragile[index] || json?.charCodeAt(0) === QUOTE || json === 'null') continue;
      field.hasExactText = true;
      exact += `${exact && ','}${field.spelling}:${JSON.stringify(json ?? bytes.toString('utf8', from, to))}`;
    }
    if (!isWhole && written === 0) lines.byte(OPEN_OBJECT);
    lines.byte(CLOSE_OBJECT);
    const suffix = this.#suffixOf(record);
    if (exact || suffix) lines.text((exact && `,"_exact":{${exact}}`) + suffix);
    lines.end(position);
    this.#landed++;
  }

  #rewritten(scanner: JsonScanner, name: string, fate: Exclude<FieldFate, 'drop'>, from: number, to: number): string {
    let text = scanner.text(from, to);
    if (text === null) return 'null';
    const nested = isNested(scanner.bytes[from]!);
    if (nested && (scanner.sawLineBreak || fate !== 'keep')) text = compactJson(text);
    if (nested) text = this.#options.tidy?.(text, name) ?? text;
    if (fate === 'keep') return text;
    if (!fate.prunes) return JSON.stringify(fate(text));
    return nested ? (fate(text) ?? 'null') : scanner.bytes[from] === QUOTE ? JSON.stringify(fate(text)) : text;
  }
}

const isNested = (first: number) => first === OPEN_OBJECT || first === OPEN_LIST;
