import { typeName } from '../model/column-type.ts';
import { schemaName } from '../model/names.ts';
import { DasError, type Problem } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { createTables } from '../promote/tables.ts';
import { type Given, shapeOf } from './columns.ts';
import type { Model } from './model.ts';
import type { Project } from './project.ts';
import { asModelError } from './sql-errors.ts';

/** The warehouse as the contracts and models describe it, in a database that has never held a row. */
export class Outline {
  /** By the id of each model that could be bound. */
  readonly columns = new Map<string, Given[]>();
  readonly #empty: Warehouse;
  readonly #project: Project;
  readonly #made = new Set<string>();

  constructor(empty: Warehouse, project: Project) {
    this.#empty = empty;
    this.#project = project;
  }

  /** Gives what is wrong with a model. One that reads a table whose columns are not known is passed over. */
  async add(model: Model): Promise<Problem[]> {
    const { staging, prefix } = this.#project;
    if (model.problems.length > 0) return model.problems;
    for (const name of model.reads.filter((one) => !this.columns.has(one))) {
      const contract = staging.owners.get(name)?.contract;
      if (!contract) return [];
      if (!this.#made.has(contract.id)) await createTables(this.#empty, schemaName(prefix, contract.source), contract);
      this.#made.add(contract.id);
    }
    try {
      const { given, wanted } = await shapeOf(this.#empty, model);
      const columns = wanted?.map(({ name, type }) => ({ name, type: typeName(type) }));
      if (columns) await this.#empty.createTable({ schema: model.schema, table: model.table, columns });
      else await this.#empty.saveQuery(model, model.query, 'view');
      if (model.kind === 'js') await (await import('./rows/sandbox.ts')).openSandbox(model, [], []);
      this.columns.set(model.id, columns ?? given);
      return [];
    } catch (thrown) {
      const error = asModelError(thrown, { ...model, classified: false });
      if (error instanceof DasError) return error.problems;
      throw error;
    }
  }
}
