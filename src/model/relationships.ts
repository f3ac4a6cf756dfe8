import type { Relationship } from './check.ts';
import type { Column, Contract } from './contract.ts';
import { snakeCase } from './names.ts';
import { type Table, tablesOf } from './nested.ts';

/**
 * What a relationship of `owner` leads to: a table of the same source, or else the one table of that name in another.
 * It may be a child table. Undefined if no contract has it; a column is undefined where the table lacks it.
 */
export function referenced(
  contracts: readonly Contract[],
  owner: Pick<Contract, 'source'>,
  { file, table, to }: Relationship,
): { contract: Contract; table: string; columns: (Column | undefined)[] } | undefined {
  const wanted = snakeCase(table);
  const named = contracts.filter((contract) =>
    file
      ? contract.file.replaceAll('\\', '/') === file
      : namesOf(contract).includes(wanted) || contract.namesById.has(table),
  );
  const near = named.filter(({ source }) => source === owner.source);
  const isExact = (one: Contract) => tablesOf(one).some((own) => own.table === table);
  const contract = near.find(isExact) ?? near[0] ?? (named.length === 1 ? named[0] : undefined);
  if (!contract) return undefined;
  const target: Table = contract.children.find((child) => same(child.table, table)) ?? contract;
  const columnOf = (name: string) =>
    target.columns.find((column) => column.name === (contract.namesById.get(name) ?? name)) ??
    target.columns.find((column) => [column.name, ...column.fields].some((known) => same(known, name)));
  return { contract, table: target.table, columns: to.map(columnOf) };
}

const same = (known: string, name: string) => snakeCase(known) === snakeCase(name);

const spelled = new WeakMap<Contract, string[]>();

/** An ERP has thousands of relationships, each of which looks at hundreds of contracts. */
function namesOf(contract: Contract): string[] {
  const names =
    spelled.get(contract) ?? [contract.resource, ...tablesOf(contract).map(({ table }) => table)].map(snakeCase);
  spelled.set(contract, names);
  return names;
}
