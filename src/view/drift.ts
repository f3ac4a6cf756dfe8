import type { Contract } from '../model/contract.ts';
import { matchFields } from '../model/fields.ts';
import { columnsRead, membersRead } from '../model/nested.ts';
import type { RunRecord } from '../model/run-record.ts';
import type { Catalog } from './catalog.ts';

export interface NewField {
  contract: Contract;
  field: string;
  /** The run that first met it. */
  run: RunRecord;
  state: 'not promoted' | 'in the contract' | 'excluded';
}

function stateOf(contract: Contract, field: string): NewField['state'] {
  if (contract.exclude.some((name) => name.toLowerCase() === field.toLowerCase())) return 'excluded';
  const columns = columnsRead(contract);
  const isRead =
    matchFields(columns, [field], true).some(({ length }) => length > 0) ||
    columns.some((column) => membersRead(column).includes(field));
  return isRead ? 'in the contract' : 'not promoted';
}

/** The fields that sources gained in some runs, newest first. A rebuild tells of them again, so the oldest run counts. */
export function newFields({ contracts }: Catalog, runs: RunRecord[]): NewField[] {
  const found = new Map<string, NewField>();
  for (const run of runs) {
    for (const { resource, drift } of run.resources) {
      const contract = contracts.get(resource);
      if (!contract) continue;
      for (const field of drift)
        found.set(`${resource}\n${field}`, { contract, field, run, state: stateOf(contract, field) });
    }
  }
  return [...found.values()];
}
