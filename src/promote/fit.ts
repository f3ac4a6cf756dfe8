import type { Column, Contract } from '../model/contract.ts';
import { majorOf, requiredOf, type Shape, type ShapeChange, shapeChanges, shapeOf } from '../model/evolution.ts';
import { fingerprint } from '../model/fingerprint.ts';
import { isFile, type Load, stateOf } from '../model/load.ts';
import { columnsRead, partsOf } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import type { LedgerEntry, TableEntry } from './ledger.ts';

export type Fit = Omit<TableEntry, 'source' | 'resource'>;

/** What a table built from this contract and these loads is recorded as. */
export function fitOf(contract: Contract, schema: string, loads: readonly Load[]): Fit {
  const { cursor, loadDate, deletes, filter, files } = contract;
  // Only what a contract says, never how this version of das holds it: an upgrade must not look like an edit.
  const rules = fingerprint({
    columns: columnsRead(contract).map(rulesOf),
    cursor: cursor?.column.name,
    loadDate: loadDate && ('column' in loadDate ? [loadDate.column.name, files] : loadDate.name.regex),
    deletes,
    filter: loads.some(({ manifest }) => manifest?.slices.some(isFile)) ? filter : undefined,
    forgotten: loads.filter((load) => stateOf(load) === 'forgotten').map(({ id }) => id),
  });
  return { schema_name: schema, table_name: contract.table, shape: JSON.stringify(shapeOf(contract)), rules };
}

function rulesOf(column: Column): object {
  const { fields, path, required, limits, sparse, classified } = column;
  const { formats, ...reading } = column.reading;
  const parts = partsOf(column).map(rulesOf);
  return {
    ...{ fields, path, required, limits, sparse, classified, ...reading },
    formats: formats.map(({ text }) => text),
    ...(parts.length > 0 && { parts }),
  };
}

export const storedShape = ({ shape }: Fit): Shape => JSON.parse(shape);

/** The names of a recorded table and of its children. */
export const storedTables = (fit: Fit) => [fit.table_name, ...(storedShape(fit).children ?? []).map(([name]) => name)];

/** How a contract differs from its table. Empty if it fits. */
export function editsTo(stored: Fit, wanted: Fit, contract: Contract): ShapeChange[] {
  const [was, now] = [stored, wanted].map(({ schema_name, table_name }) => `${schema_name}.${table_name}`);
  return [
    ...(was === now ? [] : [{ breaking: true, text: `the table was ${was}, and is now ${now}` }]),
    ...shapeChanges(storedShape(stored), storedShape(wanted), requiredOf(contract)),
  ];
}

/** A breaking edit waits for a major version above that of every load in the table. */
export function refuseBreaking({ id, file, version }: Contract, edits: ShapeChange[], loads: LedgerEntry[]): void {
  const details = edits.filter(({ breaking }) => breaking).map(({ text }) => text);
  const major = loads.reduce((most, load) => Math.max(most, majorOf(load.contractVersion)), 0);
  if (details.length === 0 || majorOf(version) > major) return;
  throw failure('contractChanged', `${id}: this edit would break what reads the table, so it waits for its version`, {
    place: file,
    details,
    help: `set version: ${major + 1}.0.0 in the contract, or run \`das rebuild ${id}\`. Either builds the table and its history anew from the landing zone`,
  });
}
