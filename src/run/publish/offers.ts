import picomatch from 'picomatch';
import type { Contract } from '../../model/contract.ts';
import { didYouMean, schemaName } from '../../model/names.ts';
import { type Table, tablesOf } from '../../model/nested.ts';
import { failure } from '../../model/problem.ts';
import type { TableSetting } from '../../model/publication.ts';
import { checked } from '../../promote/checks/checked.ts';
import { Ledger } from '../../promote/ledger.ts';
import { columnList } from '../../publish/values.ts';
import { hasClassified } from '../../transform/staging.ts';
import { select } from '../../workspace/selection.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { tableOf } from '../warehouse.ts';
import { publishableModels } from './models.ts';
import { type Publishable, requireBuilt } from './publishable.ts';

export async function publishables(workspace: Workspace): Promise<Publishable[]> {
  const resources = select(workspace).flatMap((source) => source.resources);
  const contracts = resources.flatMap(({ contract }) => contract ?? []);
  const broken = resources
    .filter(({ contract }) => !contract)
    .map(({ id, resource, problems }) => ({
      ...{ source: id, name: resource, key: [], classified: true, needs: [id] },
      rows: () => Promise.reject(failure('badContract', `its contract cannot be used: ${problems[0]?.message}`)),
    }));
  return [
    ...contracts.flatMap((contract) => tablesOf(contract).map((table) => currentRows(workspace, contract, table))),
    ...broken,
    ...(await publishableModels(workspace)),
    ...contracts.flatMap((contract) => tablesOf(contract).flatMap((table) => staging(workspace, contract, table))),
  ];
}

/** `shop.orders` is a resource's current rows, with its contract's columns alone. */
function currentRows(workspace: Workspace, contract: Contract, table: Table): Publishable {
  const own = tableOf(workspace, contract);
  const idOf = (name: string) => (name === contract.table ? contract.id : `${contract.source}.${name}`);
  const parent = contract.children.find((child) => child === table)?.parent;
  return {
    source: idOf(table.table),
    name: table.table,
    key: table.key.map(({ name }) => name),
    isUnique: true,
    parent: parent && idOf(parent),
    classified: hasClassified(contract),
    needs: [contract.id],
    async rows(warehouse) {
      await requireBuilt(warehouse, { ...own, table: table.table }, `ingest ${contract.id}`);
      const loads = await warehouse.withResource(own, () => new Ledger(warehouse, contract).loads());
      const rows = checked(warehouse, own.schema, contract, loads).ownRows(table.table);
      return {
        relation: `(SELECT ${columnList(table.columns)} FROM ${rows})`,
        isStable: !rows?.endsWith('__current"'),
      };
    },
  };
}

/** The table of versions and its views, as they are. */
function staging(workspace: Workspace, contract: Contract, { table, key }: Table): Publishable[] {
  const schema = schemaName(workspace.prefix, contract.source);
  const names = key.map(({ name }) => name);
  const ofVersion = names.length ? [...names, '_load_id', '_seq'] : [];
  return Object.entries({ __current: names, __history: ofVersion, '': ofVersion }).map(([suffix, key]) => ({
    source: `${schema}.${table}${suffix}`,
    name: suffix === '__history' ? table + suffix : table,
    key,
    classified: hasClassified(contract),
    needs: [contract.id],
    isRaw: true,
    async rows(warehouse) {
      const relation = await requireBuilt(warehouse, { schema, table: table + suffix }, `ingest ${contract.id}`);
      return { relation, isStable: suffix === '' };
    },
  }));
}

/** What one item of `tables` names. */
export function named(setting: TableSetting, all: Publishable[]): Publishable[] {
  const exact = all.find(({ source }) => source.toLowerCase() === setting.table.toLowerCase());
  if (exact) return [exact];
  const matches = picomatch(setting.table || '.', { nocase: true });
  const found = all.filter(({ source, isRaw }) => !isRaw && matches(source));
  if (found.length > 0) return found;
  const known = all.map(({ source }) => source);
  throw failure('badSetting', `no resource, model or staging view is called ${setting.table}`, {
    help: didYouMean(setting.table, known),
  });
}
