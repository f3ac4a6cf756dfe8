import type { Contract } from '../../model/contract.ts';
import { sumCounts } from '../../model/load.ts';
import { columnsRead, withParts } from '../../model/nested.ts';
import { identifier } from '../../model/sql.ts';
import type { Warehouse } from '../../model/warehouse.ts';
import type { LedgerEntry } from '../ledger.ts';

/** The tables that one contract's checks look at. */
export interface Checked {
  warehouse: Warehouse;
  schema: string;
  /** The SQL for the current rows of one of these tables, by any of its names. */
  ownRows(name: string): string | undefined;
  /** The columns whose values never show. */
  classified: string[];
}

type Loads = readonly Pick<LedgerEntry, 'id' | 'counts'>[];

/** `loads` are those in the table, with one that is not yet committed. */
export function checked(warehouse: Warehouse, schema: string, contract: Contract, loads: Loads): Checked {
  const { table, resource, physicalName, children } = contract;
  const names = [table, `${table}__current`, resource, physicalName].map((name) => name.toLowerCase());
  return {
    warehouse,
    schema,
    ownRows(name) {
      const child = children.find((one) => one.table.toLowerCase() === name.toLowerCase());
      if (child) return warehouse.qualify(schema, `${child.table}__current`);
      return names.includes(name.toLowerCase()) ? currentRows(warehouse, schema, contract, loads) : undefined;
    },
    classified: columnsRead(contract)
      .flatMap(withParts)
      .filter(({ classified }) => classified)
      .map(({ name }) => name),
  };
}

/** The same rows as `__current`, but the keys that only the first load has spoken of are not sorted to find them. */
function currentRows(warehouse: Warehouse, schema: string, { table, key }: Contract, loads: Loads): string {
  const [versions, view] = [table, `${table}__current`].map((name) => warehouse.qualify(schema, name)) as [
    string,
    string,
  ];
  const { changed, deleted, restored } = sumCounts(loads.map(({ counts }) => counts));
  if (changed + deleted + restored === 0) return versions;
  const [first] = loads;
  if (!first || key.length === 0 || first.counts.changed + first.counts.restored > 0) return view;
  const keys = key.map(({ name }) => identifier(name)).join(', ');
  const later = `FROM ${versions} WHERE _load_id > ${first.id}`;
  return `(
    ${later} QUALIFY row_number() OVER (PARTITION BY ${keys} ORDER BY _load_id DESC, _seq DESC) = 1 AND NOT _deleted
    UNION ALL FROM (FROM ${versions} WHERE _load_id <= ${first.id}) ANTI JOIN (${later}) USING (${keys}))`;
}
