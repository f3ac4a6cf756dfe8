import { typeName } from '../model/column-type.ts';
import type { Contract } from '../model/contract.ts';
import { fingerprint } from '../model/fingerprint.ts';
import { isFile, type Load, stateOf } from '../model/load.ts';
import type { TableEntry } from './ledger.ts';

interface Shape {
  columns: [name: string, type: string][];
  key: string[];
  hashExclude: string[];
}

export type Fit = Omit<TableEntry, 'source' | 'resource'>;

/** What a table built from this contract and these loads is recorded as. */
export function fitOf(contract: Contract, schema: string, loads: readonly Load[]): Fit {
  const { columns, key, hashExclude, cursor, loadDate, deletes, filter, files } = contract;
  const shape: Shape = {
    columns: columns.map(({ name, type }) => [name, typeName(type)]),
    key: key.map(({ name }) => name),
    hashExclude: hashExclude.toSorted(),
  };
  // Only what a contract says, never how this version of das holds it: an upgrade must not look like an edit.
  const rules = fingerprint({
    columns: columns.map(
      ({ fields, path, required, limits, sparse, classified, reading: { formats, ...reading } }) => ({
        ...{ fields, path, required, limits, sparse, classified, ...reading },
        formats: formats.map(({ text }) => text),
      }),
    ),
    cursor: cursor?.column.name,
    loadDate: loadDate && ('column' in loadDate ? [loadDate.column.name, files] : loadDate.name.regex),
    deletes,
    filter: loads.some(({ manifest }) => manifest?.slices.some(isFile)) ? filter : undefined,
    forgotten: loads.filter((load) => stateOf(load) === 'forgotten').map(({ id }) => id),
  });
  return { schema_name: schema, table_name: contract.table, shape: JSON.stringify(shape), rules };
}

/** How a contract differs from its table, in words. Empty if it fits. */
export function misfits(stored: Fit, wanted: Fit): string[] {
  const [before, after] = [stored, wanted].map(({ shape }): Shape => JSON.parse(shape)) as [Shape, Shape];
  const [oldTypes, newTypes] = [new Map(before.columns), new Map(after.columns)];
  const changed = (subject: string, from: string, to: string) =>
    from === to ? [] : [`${subject} was ${from || 'none'}, and is now ${to || 'none'}`];
  const differences = [
    ...changed('the table', `${stored.schema_name}.${stored.table_name}`, `${wanted.schema_name}.${wanted.table_name}`),
    ...after.columns.flatMap(([name, type]) =>
      oldTypes.has(name) ? changed(name, oldTypes.get(name) ?? '', type) : `${name} is new`,
    ),
    ...before.columns.flatMap(([name]) => (newTypes.has(name) ? [] : `${name} is gone`)),
    ...changed('the key', before.key.join(', '), after.key.join(', ')),
    ...changed('das.hash_exclude', before.hashExclude.join(', '), after.hashExclude.join(', ')),
  ];
  return differences.length === 0 && stored.shape !== wanted.shape ? ['the columns are in another order'] : differences;
}
