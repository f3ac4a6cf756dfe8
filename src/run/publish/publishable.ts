import { failure } from '../../model/problem.ts';
import type { TableName, Warehouse } from '../../model/warehouse.ts';
import type { Offer } from '../../publish/shipment.ts';

/** Something that `tables` can name. */
export interface Publishable extends Omit<Offer, 'setting' | 'skipped'> {
  /** The ids of the resources and models that its rows come from, its own among them. */
  needs: string[];
  /** Only its own name finds it, and no glob. */
  isRaw?: boolean;
}

/** Gives its quoted name. `command` is the one that makes it. */
export async function requireBuilt(warehouse: Warehouse, name: TableName, command: string): Promise<string> {
  if (await warehouse.countObjects(name, [], 1)) return warehouse.qualify(name.schema, name.table);
  throw failure('publishFailed', 'it is not in the warehouse yet', { help: `run \`das ${command}\` first` });
}
