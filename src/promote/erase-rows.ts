import { typeName } from '../model/column-type.ts';
import type { Contract } from '../model/contract.ts';
import { shapeChanges, shapeOf } from '../model/evolution.ts';
import { failure } from '../model/problem.ts';
import { identifier, literal } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { dropDerivedFrom } from './derived-tables.ts';
import { type ErasedKeys, isErased, peppered } from './erased-keys.ts';
import { anyOf } from './expression.ts';
import { storedShape } from './fit.ts';
import { Ledger } from './ledger.ts';
import { hasTable, storedFamily } from './pruned-history.ts';
import { rowHash } from './row-hash.ts';

export interface ErasedFromWarehouse {
  versions: number;
  childVersions: number;
  rejects: number;
  /** The tables and views that were made of the resource, and were dropped whole. */
  derived?: string[];
}

/** A resource's erasures in the warehouse. It records which it has had, so that a restored copy has them again. */
export class ErasedRows {
  readonly ledger: Ledger;
  readonly #warehouse: Warehouse;
  readonly #contract: Contract;
  readonly #schema: string;
  readonly #record: string;

  constructor(warehouse: Warehouse, contract: Contract, schema: string) {
    this.ledger = new Ledger(warehouse, contract);
    this.#warehouse = warehouse;
    this.#contract = contract;
    this.#schema = schema;
    this.#record = warehouse.qualify('_das', 'erasures');
  }

  /** By the `uid` of each erasure whose rows are deleted, whether their copies are gone too. */
  async applied(): Promise<Map<string, boolean>> {
    await this.#warehouse.run(
      `CREATE TABLE IF NOT EXISTS ${this.#record} (source VARCHAR, resource VARCHAR, erasure_uid VARCHAR, purged BOOLEAN)`,
    );
    const rows = await this.#warehouse.rows(`FROM ${this.#record} WHERE ${this.ledger.owned}`);
    return new Map(rows.map(({ erasure_uid, purged }) => [String(erasure_uid), purged === true]));
  }

  async record(uids: string[], purged: boolean): Promise<void> {
    for (const uid of uids) {
      await this.#warehouse.run(
        `DELETE FROM ${this.#record} WHERE ${this.ledger.owned} AND erasure_uid = ${literal(uid)}`,
      );
      await this.#warehouse.run(
        `INSERT INTO ${this.#record} VALUES (${this.ledger.owner}, ${literal(uid)}, ${purged})`,
      );
    }
  }

  /** Keys are given by the contract's columns, so the table must be the contract's own, with the same key. */
  async refuseMisfit(): Promise<void> {
    const { id, file, key } = this.#contract;
    const { own, other } = await this.#entries();
    if (other) {
      throw failure(
        'foreignTable',
        `${id}: its table is still that of ${other.source}.${other.resource}; nothing was erased`,
        {
          help: `run \`das promote ${id}\`, then erase again`,
        },
      );
    }
    const changes = own ? shapeChanges(storedShape(own), shapeOf(this.#contract)) : [];
    const toKey = changes.filter(
      ({ breaking, column, text }) =>
        breaking && (text.startsWith('the key') || key.some(({ name }) => name === column)),
    );
    if (toKey.length === 0) return;
    throw failure('contractChanged', `${id}: the contract has another key than its table; nothing was erased`, {
      place: file,
      details: toKey.map(({ text }) => text),
      help: `undo that edit, or run \`das rebuild ${id}\`; then erase again`,
    });
  }

  /** The digests of those keys that have a version. */
  async digestsHeld(group: ErasedKeys): Promise<string[]> {
    const { own: entry } = await this.#entries();
    if (!entry || !(await hasTable(this.#warehouse, entry, entry.table_name))) return [];
    const keyHash = this.#keyHash(group, (name) => name);
    const held = await this.#warehouse.rows<{ digest: string }>(`
      SELECT DISTINCT ${peppered(group.pepper, keyHash)} AS digest
      FROM ${this.#warehouse.qualify(entry.schema_name, entry.table_name)} WHERE ${isErased(group, keyHash)}`);
    return held.map(({ digest }) => digest);
  }

  /** Deletes the keys' rows, or only counts them. Undefined where the resource has no table yet. */
  async delete(groups: ErasedKeys[], { dryRun = false }): Promise<ErasedFromWarehouse | undefined> {
    const [warehouse, { rejects, owned }] = [this.#warehouse, this.ledger];
    const { own: entry } = await this.#entries();
    if (!entry) return undefined;
    const count = async (table: string, condition: string) =>
      Number((await warehouse.rows(`SELECT count(*) AS found FROM ${table} WHERE ${condition}`))[0]?.found);
    const own = storedShape(entry);
    const erased: ErasedFromWarehouse = { versions: 0, childVersions: 0, rejects: 0 };
    // No one can say which of their rows came from a key's.
    const derived = await dropDerivedFrom(warehouse, this.#contract.id, { dryRun });
    if (derived.length > 0) erased.derived = derived;
    for (const [name, shape] of storedFamily(entry)) {
      const isOwn = name === entry.table_name;
      const table = warehouse.qualify(entry.schema_name, name);
      if (!(await hasTable(warehouse, entry, name))) continue;
      // A child's key begins with its parent's, under other names.
      const nameOf = (column: string) => shape.key[own.key.indexOf(column)];
      const condition = anyOf(groups.map((group) => isErased(group, this.#keyHash(group, nameOf))));
      erased[isOwn ? 'versions' : 'childVersions'] += await (dryRun
        ? count(table, condition)
        : warehouse.deleteRows(table, condition));
    }
    const isRejected = `${owned} AND ${anyOf(groups.map((group) => isErased(group, 'key_hash')))}`;
    if (dryRun) return { ...erased, rejects: await count(rejects, isRejected) };
    erased.rejects = await warehouse.run(`DELETE FROM ${rejects} WHERE ${isRejected}`);
    // A record with no key that can be read, and what a check saw, could be anyone's.
    await warehouse.run(`UPDATE ${rejects} SET value = NULL, record = NULL WHERE ${owned} AND key_hash IS NULL`);
    await warehouse.run(`UPDATE ${warehouse.qualify('_das', 'checks')} SET observed = NULL WHERE ${owned}`);
    return erased;
  }

  async #entries() {
    const { source, resource, table } = this.#contract;
    const entries = await this.ledger.tableEntries(this.#schema, table);
    const own = entries.find((entry) => entry.source === source && entry.resource === resource);
    return { own, other: entries.find((entry) => entry !== own) };
  }

  #keyHash(group: ErasedKeys, nameOf: (name: string) => string | undefined): string {
    const values = group.key.map(({ name, type }) => {
      const stored = nameOf(name);
      if (stored !== undefined) return [name, `TRY_CAST(${identifier(stored)} AS ${typeName(type)})`] as const;
      throw failure(
        'contractChanged',
        `${this.#contract.id}: the table is older than an erasure, and has no ${name} in its key`,
        {
          help: 'move the database away and run `das rebuild`',
        },
      );
    });
    const byName = new Map(values);
    return rowHash(group.key, (name) => byName.get(name) ?? 'NULL');
  }
}
