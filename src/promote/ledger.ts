import type { CheckResult } from '../model/check.ts';
import type { Contract } from '../model/contract.ts';
import { COUNTS, type Counts, type Manifest } from '../model/load.ts';
import { failure } from '../model/problem.ts';
import { identifier, literal, literals } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';

// This is a stored format: see adrs/0003-table-layout.md.
const TABLE_FORMAT = 1;

const OWNER = 'source VARCHAR, resource VARCHAR';
const TABLES = {
  format: 'version INTEGER',
  tables: `${OWNER}, schema_name VARCHAR, table_name VARCHAR, shape VARCHAR, rules VARCHAR`,
  loads: `${OWNER}, load_id BIGINT, load_uid VARCHAR, extracted_at TIMESTAMPTZ, scope VARCHAR, contract_version VARCHAR,
    ${COUNTS.map((name) => `${identifier(name)} BIGINT`).join(', ')}, missed_keys BIGINT`,
  rejects: `${OWNER}, load_id BIGINT, slice VARCHAR, position BIGINT, key VARCHAR, key_hash UUID,
    column_name VARCHAR, value VARCHAR, reason VARCHAR, record JSON, resolved_by BIGINT`,
  checks: `${OWNER}, load_id BIGINT, name VARCHAR, severity VARCHAR, passed BOOLEAN, observed VARCHAR, checked_at TIMESTAMPTZ`,
};

export async function prepareLedger(warehouse: Warehouse): Promise<void> {
  const format = warehouse.qualify('_das', 'format');
  if ((await warehouse.countObjects({ schema: '_das', table: 'format' }, [], 1)) === 1) {
    const [{ version = 0 } = {}] = await warehouse.rows<{ version?: number }>(`SELECT version FROM ${format}`);
    if (version <= TABLE_FORMAT) return;
    throw failure(
      'newerFormat',
      `the warehouse has table format ${version}, and this das reads up to ${TABLE_FORMAT}`,
      { help: 'upgrade das' },
    );
  }
  await warehouse.transaction(async () => {
    await warehouse.run(`CREATE SCHEMA IF NOT EXISTS ${warehouse.qualify('_das')}`);
    for (const [name, columns] of Object.entries(TABLES))
      await warehouse.run(`CREATE TABLE ${warehouse.qualify('_das', name)} (${columns})`);
    await warehouse.run(`INSERT INTO ${format} VALUES (${TABLE_FORMAT})`);
  });
}

export interface TableEntry {
  source: string;
  resource: string;
  schema_name: string;
  table_name: string;
  /** The columns, key and hash exclusions, as JSON. */
  shape: string;
  /** A fingerprint of all else that decides what the table holds. */
  rules: string;
}

export interface LedgerEntry {
  id: number;
  uid: string;
  contractVersion: string;
  /** In milliseconds since 1970. */
  extractedAt: number;
  counts: Counts;
  missedKeys: number;
}

/** One resource's rows in the `_das` schema. */
export class Ledger {
  readonly rejects: string;
  /** The first two values of a new row. */
  readonly owner: string;
  /** A condition for this resource's rows. */
  readonly owned: string;
  readonly #warehouse: Warehouse;
  /** Asking again costs as much as promoting a small table's rows. */
  #loads: LedgerEntry[] | undefined;
  #hasNoOpenRejects = false;

  constructor(warehouse: Warehouse, { source, resource }: Pick<Contract, 'source' | 'resource'>) {
    this.#warehouse = warehouse;
    this.rejects = this.#table('rejects');
    this.owner = literals([source, resource]);
    this.owned = `source = ${literal(source)} AND resource = ${literal(resource)}`;
  }

  /** This resource's entry, and any other that holds the table it wants. */
  tableEntries(schema: string, table: string): Promise<TableEntry[]> {
    return this.#warehouse.rows(`FROM ${this.#table('tables')}
      WHERE (${this.owned}) OR (lower(schema_name) = lower(${literal(schema)}) AND lower(table_name) = lower(${literal(table)}))`);
  }

  async loads(): Promise<LedgerEntry[]> {
    if (this.#loads) return this.#loads;
    const rows = await this.#warehouse.rows(
      `SELECT *, epoch_ms(extracted_at) AS extracted_ms FROM ${this.#table('loads')} WHERE ${this.owned} ORDER BY load_id`,
    );
    this.#loads = rows.map((row) => ({
      id: Number(row.load_id),
      uid: String(row.load_uid),
      contractVersion: String(row.contract_version),
      extractedAt: Number(row.extracted_ms),
      counts: Object.fromEntries(COUNTS.map((name) => [name, Number(row[name])])) as Counts,
      missedKeys: Number(row.missed_keys),
    }));
    return this.#loads;
  }

  async openRejects(): Promise<number> {
    if (this.#hasNoOpenRejects) return 0;
    const [row] = await this.#warehouse.rows(
      `SELECT count(*) AS open FROM ${this.rejects} WHERE ${this.owned} AND resolved_by IS NULL`,
    );
    this.#hasNoOpenRejects = Number(row?.open) === 0;
    return Number(row?.open);
  }

  async addRejects(query: string): Promise<void> {
    this.#hasNoOpenRejects = false;
    await this.#warehouse.run(`INSERT INTO ${this.rejects} ${query}`);
  }

  async clear(): Promise<void> {
    this.#loads = [];
    for (const name of ['tables', 'loads', 'rejects'] as const)
      await this.#warehouse.run(`DELETE FROM ${this.#table(name)} WHERE ${this.owned}`);
  }

  /** Puts back rows that `clear` took. */
  async restore(loads: string, rejects: string): Promise<void> {
    this.#loads = undefined;
    await this.#warehouse.run(`INSERT INTO ${this.#table('loads')} ${loads}`);
    await this.addRejects(rejects);
  }

  async addTable({ schema_name, table_name, shape, rules }: Omit<TableEntry, 'source' | 'resource'>): Promise<void> {
    await this.#warehouse.run(
      `INSERT INTO ${this.#table('tables')} VALUES (${this.owner}, ${literals([schema_name, table_name, shape, rules])})`,
    );
  }

  async addLoad(
    { id, uid, extractedAt, scope }: Manifest,
    contractVersion: string,
    counts: Counts,
    missedKeys: number,
  ): Promise<void> {
    const numbers = [...COUNTS.map((name) => counts[name]), missedKeys].join(', ');
    await this.#warehouse.run(
      `INSERT INTO ${this.#table('loads')} VALUES (${this.owner}, ${id}, ${literals([uid, extractedAt, scope, contractVersion])}, ${numbers})`,
    );
    this.#loads &&= [
      ...this.#loads,
      { id, uid, contractVersion, extractedAt: Date.parse(extractedAt), counts, missedKeys },
    ];
  }

  /** A rebuild leaves these rows: they tell of runs, and not of the table. */
  async addChecks(load: number, results: readonly CheckResult[]): Promise<void> {
    const rows = results.map(
      ({ name, severity, passed, observed }) =>
        `(${this.owner}, ${load}, ${literals([name, severity])}, ${passed}, ${literal(observed)}, now())`,
    );
    if (rows.length > 0) await this.#warehouse.run(`INSERT INTO ${this.#table('checks')} VALUES ${rows.join(', ')}`);
  }

  #table(name: keyof typeof TABLES): string {
    return this.#warehouse.qualify('_das', name);
  }
}
