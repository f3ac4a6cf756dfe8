import { identifier } from '../model/sql.ts';
import type { Engine } from '../model/warehouse.ts';

/** The temporary tables of one entry. */
export class WorkTables {
  readonly engine: Engine;
  readonly #names: string[] = [];

  constructor(engine: Engine) {
    this.engine = engine;
  }

  /** Gives the new table's name. */
  async keep(query: string): Promise<string> {
    const name = identifier(`#publish ${this.#names.length}`);
    this.#names.push(name);
    await this.engine.run(`CREATE OR REPLACE TEMP TABLE ${name} AS ${query}`);
    return name;
  }

  async drop(): Promise<void> {
    for (const name of this.#names.splice(0)) await this.engine.run(`DROP TABLE IF EXISTS temp.${name}`);
  }
}
