import type { Contract } from '../model/contract.ts';
import type { Counts, Manifest } from '../model/load.ts';
import type { Child, Table } from '../model/nested.ts';
import { identifier, literal } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import type { ChildCounts } from './children.ts';
import { anyOf, pick } from './expression.ts';
import type { Ledger } from './ledger.ts';
import type { Projection } from './projection.ts';
import { rowHash } from './row-hash.ts';
import type { LoadScope } from './scope.ts';

/** All that the steps of promoting one load share. */
export interface Promotion extends LoadScope {
  warehouse: Warehouse;
  ledger: Ledger;
  contract: Contract;
  manifest: Manifest;
  /** The full, quoted name of the versions table. */
  table: string;
  tableOf(child: Child): string;
  projection: Projection;
  /** For each input, the time that its rows are valid from unless a column tells. */
  validFrom: string[];
}

/** What a load would do. `#appends (#seq, #order)` and `#gone (_load_id, _seq)` hold the rows. */
export interface Changes {
  counts: Partial<Counts>;
  /** The rows in `__current` before it, where it could delete any. */
  live: number;
  missedKeys?: number;
  deletesSuspended?: boolean;
  children?: ChildCounts[];
}

export const keyColumns = ({ key }: Table) => key.map((_, index) => `"#key${index}"`);

/** `"id" AS "#key0", ...` */
export const keysAliased = (contract: Table) =>
  contract.key.map(({ name }, index) => `${identifier(name)} AS ${keyColumns(contract)[index]}`);

export const keyIsUnreadable = (contract: Contract) => anyOf(keyColumns(contract).map((key) => `${key} IS NULL`));

/** The row hash of the key's columns alone. It ties a rejected row to the later row that resolves it. */
export const keyHash = (contract: Contract) =>
  rowHash(contract.key, (name) => `"#key${contract.key.findIndex((column) => column.name === name)}"`);

export const sliceName = ({ inputs }: Promotion) =>
  pick(
    inputs.map(({ name }) => literal(name)),
    '"#input"',
  );

export const inputIs = ({ inputs }: Promotion, flag: 'fresh' | 'appended') =>
  pick(
    inputs.map((input) => String(input[flag])),
    '"#input"',
  );

/** The rows that the load is the first to count. */
export const freshRows = ({ inputs }: LoadScope) =>
  inputs.reduce((sum, { fresh, receipt }) => sum + (fresh ? receipt.rows : 0), 0);

export const extractedAt = ({ extractedAt: time }: Manifest) => `${literal(time)}::TIMESTAMPTZ`;

/** Since when a landed row holds. `sqlFor` gives the SQL for one of the contract's columns. */
export function rowValidFrom(
  { contract: { loadDate }, validFrom }: Promotion,
  sqlFor: (name: string) => string,
): string {
  const ofInput = pick(validFrom, '"#input"');
  return loadDate && 'column' in loadDate
    ? `coalesce(${sqlFor(loadDate.column.name)}::TIMESTAMPTZ, ${ofInput})`
    : ofInput;
}

/** The values of das's own columns for a new version. */
export function metaValues(promotion: Promotion, hash: string, seq: string, sqlFor: (name: string) => string): string {
  const { manifest } = promotion;
  const from = rowValidFrom(promotion, sqlFor);
  return [hash, manifest.id, seq, sliceName(promotion), extractedAt(manifest), from, 'false'].join(', ');
}

/** The named numbers that a one-row query gives. */
export async function tally<Name extends string>(
  warehouse: Warehouse,
  measures: Record<Name, string>,
  from = '',
): Promise<Record<Name, number>> {
  const selected = Object.entries(measures).map(([name, sql]) => `${sql} AS ${identifier(name)}`);
  const [row = {}] = await warehouse.rows(`SELECT ${selected.join(', ')} ${from && `FROM ${from}`}`);
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [name, Number(value)])) as Record<Name, number>;
}

export const countWhere = (condition: string) => `count(*) FILTER (${condition})`;

const WORK_TABLES = [
  '#incoming',
  '#latest',
  '#copies',
  '#departed',
  '#doubtful',
  '#repeated',
  '#steps',
  '#appends',
  '#gone',
  '#sweep',
  '#surplus',
  '#parents',
  '#states',
] as const;

/** With the view `#heads`, these hold the rows of a load, and so live in the engine that promotes it. */
export const isWorkTable = (name: string) =>
  /^#(heads|edits\d+)$/.test(name) || WORK_TABLES.some((own) => own === name);

export function keep(
  warehouse: Warehouse,
  name: (typeof WORK_TABLES)[number] | `#edits${number}`,
  query: string,
): Promise<number> {
  return warehouse.run(`CREATE OR REPLACE TEMP TABLE "${name}" AS ${query}`);
}

export async function dropWorkTables(warehouse: Warehouse): Promise<void> {
  await warehouse.run(WORK_TABLES.map((name) => `DROP TABLE IF EXISTS temp."${name}"`).join(';'));
}
