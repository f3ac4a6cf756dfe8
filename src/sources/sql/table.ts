import type { Column, Contract } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import { failure } from '../../model/problem.ts';
import type { ReadRequest } from '../../model/source.ts';
import type { Field, Shape, SqlColumn } from './engine.ts';

/** A relation's columns, beside the contract that reads them. */
export class Table {
  readonly contract: Contract;
  readonly shape: Shape;
  /** Those that land. The others are never selected. */
  readonly fields: Field[];
  readonly #matches: string[][];

  constructor({ contract, fates }: ReadRequest, shape: Shape) {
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
    this.shape = shape;
    this.fields = shape.columns
      .map((column, index) => ({ column, fate: fated[index] ?? 'keep' }))
      .filter(({ fate }) => fate !== 'drop');
    this.#matches = matchFields(contract.columns, names, false);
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
