import type { Contract } from '../model/contract.ts';
import { schemaName, VIEW_SUFFIXES } from '../model/names.ts';
import { columnsRead, tablesOf, withParts } from '../model/nested.ts';
import { type ResourceEntry, select } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { idOf } from './model.ts';

/** What ingest leaves for models to read. */
export interface Staging {
  /** By the name of each of its tables and views, as `schema.table` in lower case. */
  owners: Map<string, ResourceEntry>;
  /** By the name of each source, in lower case. */
  schemas: Map<string, string>;
  contracts: Contract[];
}

export function readStaging(workspace: Workspace): Staging {
  const staging: Staging = { owners: new Map(), schemas: new Map(), contracts: [] };
  for (const { name, resources } of select(workspace)) {
    const schema = schemaName(workspace.prefix, name);
    staging.schemas.set(name.toLowerCase(), schema);
    for (const entry of resources) {
      if (entry.contract) staging.contracts.push(entry.contract);
      // A contract that cannot be read most likely names its table as its file is named.
      for (const { table } of entry.contract ? tablesOf(entry.contract) : [{ table: entry.resource }])
        for (const suffix of ['', ...VIEW_SUFFIXES]) staging.owners.set(idOf({ schema, table: table + suffix }), entry);
    }
  }
  return staging;
}

export const hasClassified = (contract: Contract) =>
  columnsRead(contract)
    .flatMap(withParts)
    .some(({ classified }) => classified);
