import type { Column, Contract } from '../model/contract.ts';
import { deliveriesOf, remembered } from '../model/deliveries.ts';
import { matchFields } from '../model/fields.ts';
import { type Delivery, holdsJson, isFile, isTypedByPeople, type Load, type Receipt, stateOf } from '../model/load.ts';
import { abridged, nearest } from '../model/names.ts';
import { columnsRead } from '../model/nested.ts';
import { DasError, type Problem, problem } from '../model/problem.ts';

/** Matches a contract's columns with the fields of landed slices, and judges those that come and go. */
export class Drift {
  readonly #contract: Contract;
  readonly #loads: readonly Load[];
  readonly #matches = new Map<string, string[][]>();
  /** Spelling out a receipt's shape for each of its columns would take quadratic time. */
  readonly #matchesOf = new WeakMap<Receipt, string[][]>();
  readonly #having = new Map<Column, Delivery[]>();

  constructor(contract: Contract, loads: readonly Load[]) {
    this.#contract = { ...contract, columns: columnsRead(contract) };
    this.#loads = loads;
  }

  fieldOf(column: Column, receipt: Receipt): string | undefined {
    return this.#match(receipt)[this.#contract.columns.indexOf(column)]?.[0];
  }

  /** In order of preference. Records of one slice can differ, and then some still use a former name. */
  fieldsOf(column: Column, receipt: Receipt): string[] {
    const field = this.fieldOf(column, receipt);
    if (field === undefined) return [];
    const mayDiffer = holdsJson(receipt.encoding) || receipt.encoding === 'xml';
    const others = mayDiffer ? column.fields.filter((name) => receipt.fields.includes(name)) : [];
    return [...new Set([field, ...others])];
  }

  /** Throws if a column has no field, unless it may lack one. Gives the columns that the source only gained later. */
  check(inputs: readonly Delivery[]): Set<Column> {
    const { id, columns, key } = this.#contract;
    const notYetThere = new Set<Column>();
    const problems = new Map<Column, Problem>();
    for (const input of inputs) {
      const { receipt } = input;
      const where = isFile(receipt) ? input.name : 'the source';
      for (const [index, column] of columns.entries()) {
        const found = this.#match(receipt)[index] ?? [];
        if (found.length === 1 || problems.has(column)) continue;
        const refuse = (message: string, help: string) =>
          problems.set(
            column,
            problem('missingField', `${id}: ${message}; nothing was promoted`, { place: column.place, help }),
          );
        if (found.length > 1) {
          refuse(
            `in ${where}, the column ${column.name} could be ${found.join(' or ')}`,
            'set physicalName to the exact spelling',
          );
        } else if (column.sparse || this.#isOnlyLeftOut(column, input)) {
          // NULL, as the contract allows.
        } else if (!key.includes(column) && this.#gainedLater(column, input)) {
          // An old part stays in __current, so there a required column is still required.
          if (input.load.scope !== 'parts') notYetThere.add(column);
        } else if (key.includes(column) || !this.#isLeftOutOfAll(column, input)) {
          refuse(`${where} has no field ${column.fields[0]}`, this.#advice(column, input));
        }
      }
    }
    const [first, ...rest] = problems.values();
    if (!first) return notYetThere;
    const details = rest.length
      ? [`other columns with no field: ${abridged([...problems.keys()].slice(1).map(({ name }) => name))}`]
      : undefined;
    throw new DasError([{ ...first, details }]);
  }

  /** Fields that no column reads, and that no promoted load has shown before. */
  newFields(inputs: readonly Delivery[]): string[] {
    const promoted = this.#loads.filter((load) => stateOf(load) === 'promoted');
    const known = new Set(this.#history(promoted).flatMap(({ receipt }) => receipt.fields));
    return [...new Set(inputs.flatMap(({ receipt }) => this.#unread(receipt)))].filter((field) => !known.has(field));
  }

  #match(receipt: Receipt): string[][] {
    const known = this.#matchesOf.get(receipt);
    if (known) return known;
    const { fields, encoding } = receipt;
    const shape = JSON.stringify([fields, encoding]);
    const matches = this.#matches.get(shape) ?? matchFields(this.#contract.columns, fields, isTypedByPeople(encoding));
    this.#matches.set(shape, matches);
    this.#matchesOf.set(receipt, matches);
    return matches;
  }

  #unread(receipt: Receipt): string[] {
    const read = new Set([
      ...this.#match(receipt).flat(),
      ...this.#contract.columns.flatMap((column) => this.fieldsOf(column, receipt)),
    ]);
    return receipt.fields.filter((field) => !read.has(field));
  }

  #history(loads = this.#loads): Delivery[] {
    return remembered(loads)
      .flatMap(({ manifest }) => deliveriesOf(manifest))
      .filter(({ receipt }) => !receipt.keysOnly);
  }

  /** Records name their own fields, so an empty slice shows none, and a short one may show few. */
  #isOnlyLeftOut(column: Column, { receipt, load }: Delivery): boolean {
    if (receipt.allUnreadable || (receipt.rows === 0 && receipt.fields.length === 0)) return true;
    if (!holdsJson(receipt.encoding) || isFile(receipt)) return false;
    return load.slices.some((other) => !other.keysOnly && this.fieldOf(column, other) !== undefined);
  }

  /**
   * A service may leave out a field that is empty in every record of a load. That is believed of a field that it has
   * never sent or has left out before, as long as no other field looks like its new name.
   */
  #isLeftOutOfAll(column: Column, { receipt, load }: Delivery): boolean {
    if (!holdsJson(receipt.encoding) || isFile(receipt)) return false;
    const earlier = this.#history().filter((other) => other.load.id < load.id);
    const sent = earlier.filter((other) => this.fieldOf(column, other.receipt) !== undefined);
    const unread = this.#unread(receipt);
    if (sent.length === 0) return nearest(column.fields[0], unread) === undefined;
    const known = new Set(earlier.flatMap((other) => other.receipt.fields));
    const wasLeftOut = sent.some((other) => other.receipt.leftOut?.includes(this.fieldOf(column, other.receipt) ?? ''));
    return wasLeftOut && unread.every((field) => known.has(field));
  }

  /** The columns that are NULL throughout only because no record has their field. */
  unsent(inputs: readonly Delivery[]): string[] {
    const live = inputs.filter(
      ({ receipt }) => holdsJson(receipt.encoding) && !isFile(receipt) && receipt.fields.length > 0,
    );
    if (live.length === 0) return [];
    const history = this.#history();
    return this.#contract.columns
      .filter((column) => !column.sparse && history.every(({ receipt }) => this.fieldOf(column, receipt) === undefined))
      .map(({ name }) => name);
  }

  /** What lands afterwards never counts as earlier, or a load that once promoted could fail in a rebuild. */
  #gainedLater(column: Column, input: Delivery): boolean {
    const having =
      this.#having.get(column) ?? this.#history().filter(({ receipt }) => this.fieldOf(column, receipt) !== undefined);
    this.#having.set(column, having);
    return having.length > 0 && having.every(({ load }) => load.id > input.load.id);
  }

  #advice(column: Column, { receipt, load }: Delivery): string {
    const unread = this.#unread(receipt);
    const earlier = new Set(
      this.#history()
        .filter((other) => other.load.id < load.id)
        .flatMap((other) => other.receipt.fields),
    );
    const [newcomer, another] = unread.filter((field) => !earlier.has(field));
    const renamed = nearest(column.fields[0], unread) ?? (another === undefined ? newcomer : undefined);
    return renamed === undefined
      ? `${newcomer === undefined ? '' : 'if it was renamed, put its new name in das.aliases; '}if the source may leave it out, set das.sparse: true on ${column.name}. Fields that no column reads: ${abridged(unread) || 'none'}`
      : `it may have been renamed to ${renamed}: if so, set das.aliases: [${JSON.stringify(renamed)}] on ${column.name}`;
  }
}
