import type { Column, Contract } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import { failure } from '../../model/problem.ts';
import type { ReadRequest } from '../../model/source.ts';
import type { Dialect, Field, Shape, SqlColumn } from './engine.ts';

/** A relation's columns, beside the contract that reads them. */
export class Table {
  readonly contract: Contract;
  readonly shape: Shape;
  /** Those that land. The others are never selected. */
  readonly fields: Field[];
  readonly #matches: string[][];

  constructor({ contract, fates }: ReadRequest, shape: Shape, { orderOf }: Dialect) {
    const names = shape.columns.map(({ name }) => name);
    const repeated = names.find((name, index) => names.indexOf(name) < index);
    if (repeated !== undefined) {
      throw failure('badContract', `the query gives two fields named ${repeated}`, {
        place: contract.file,
        help: 'give each a name of its own with AS',
      });
    }
    const fated = fates(names, false);
    this.contract = contract;
    this.#matches = matchFields(contract.columns, names, false);
    const columns = shape.columns.map((column) => {
      const reader =
        orderOf &&
        contract.columns.find(({ path }, index) => !path.length && this.#matches[index]?.[0] === column.name);
      return reader ? { ...column, order: orderOf(column, reader.type) } : column;
    });
    this.shape = { ...shape, columns };
    this.fields = columns
      .map((column, index) => ({ column, fate: fated[index] ?? 'keep' }))
      .filter(({ fate }) => fate !== 'drop');
  }

  find(column: Column): SqlColumn | undefined {
    const [field] = this.#matches[this.contract.columns.indexOf(column)] ?? [];
    return this.shape.columns.find(({ name }) => name === field);
  }

  require(column: Column, user = 'an incremental read'): SqlColumn {
    const found = this.find(column);
    if (found) return found;
    throw failure('missingField', `the source has no field ${column.fields[0]}, which ${user} needs`, {
      place: column.place,
      help: 'if it was renamed, add the new name to das.aliases',
    });
  }
}
