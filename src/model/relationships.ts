import type { Relationship } from './check.ts';
import type { Column, Contract } from './contract.ts';
import { snakeCase } from './names.ts';

/**
 * What a relationship of `owner` leads to: a table of the same source, or else the one table of that name in another.
 * Undefined if no contract has it; a column is undefined where that contract lacks it.
 */
export function referenced(
  contracts: readonly Contract[],
  owner: Pick<Contract, 'source'>,
  { file, table, to }: Relationship,
): { contract: Contract; columns: (Column | undefined)[] } | undefined {
  const wanted = snakeCase(table);
  const named = contracts.filter((contract) =>
    file
      ? contract.file.replaceAll('\\', '/') === file
      : namesOf(contract).includes(wanted) || contract.namesById.has(table),
  );
  const near = named.filter(({ source }) => source === owner.source);
  const contract = near.find((one) => one.table === table) ?? near[0] ?? (named.length === 1 ? named[0] : undefined);
  const columnOf = ({ columns, namesById }: Contract, name: string) =>
    columns.find((column) => column.name === (namesById.get(name) ?? name)) ??
    columns.find((column) => [column.name, ...column.fields].some((known) => same(known, name)));
  return contract && { contract, columns: to.map((name) => columnOf(contract, name)) };
}

const same = (known: string, name: string) => snakeCase(known) === snakeCase(name);

const spelled = new WeakMap<Contract, string[]>();

/** An ERP has thousands of relationships, each of which looks at hundreds of contracts. */
function namesOf(contract: Contract): string[] {
  const names = spelled.get(contract) ?? [contract.table, contract.resource].map(snakeCase);
  spelled.set(contract, names);
  return names;
}
