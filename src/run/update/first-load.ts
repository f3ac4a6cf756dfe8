import { Journal } from '../../landing/journal.ts';
import type { Column, Contract } from '../../model/contract.ts';
import { matchFields } from '../../model/fields.ts';
import { isTypedByPeople, type Receipt } from '../../model/load.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { withLanding } from '../stores.ts';
import type { OfferedField } from './offered.ts';

/** Whether the source had a field when the contract was written. Undefined where nothing tells. */
export type Witness = (field: OfferedField) => boolean | undefined;

/** For a contract with no record, the nearest thing to one: the fields of its first load. */
export async function firstLoadAsWitness(workspace: Workspace, contract: Contract): Promise<Witness> {
  const [first] = await withLanding(workspace, async (store) => (await Journal.open(store, contract)).loads);
  const receipts = (first?.id === 1 ? (first.manifest?.slices ?? []) : []).filter(
    ({ fields, keysOnly }) => !keysOnly && fields.length > 0,
  );
  const namesAll = ({ encoding }: Receipt) => encoding === 'text' || encoding === 'sql';
  return ({ field, path, stored }) => {
    if (receipts.length === 0 || contract.land === 'contract') return undefined;
    const column = { fields: [field] } as Pick<Column, 'fields'> as Column;
    const has = ({ fields, encoding }: Receipt) => matchFields([column], fields, isTypedByPeople(encoding))[0]?.length;
    // A receipt names no nested fields, and a record may have left out a sparse one.
    if (receipts.some(has)) return path.length === 0 || undefined;
    return receipts.every(namesAll) || !stored.properties?.['das.sparse'] ? false : undefined;
  };
}
