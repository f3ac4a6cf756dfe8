import type { Check } from '../src/model/check.ts';
import type { Column, Contract } from '../src/model/contract.ts';
import { referenced } from '../src/model/relationships.ts';
import type { Table } from './generator.ts';
import { pascalCase, plainName } from './names.ts';

/** A table of versions: a contract's own, or a child. */
export interface Relation extends Pick<Contract, 'source' | 'table' | 'columns' | 'key' | 'description' | 'checks'> {
  schema: string;
  contract: Contract;
  /** For its files. */
  stem: string;
  /** No other relation of its source has it. */
  typeName: string;
  parent?: Relation;
}

export interface ForeignKey {
  from: Relation;
  columns: Column[];
  to: Relation;
  targets: Column[];
  /** Absent between a child and its parent. */
  check?: Check;
}

export function relationsOf(tables: Table[]): Relation[] {
  const typeNames = new Set<string>();
  return tables.flatMap(({ schema, contract }) => {
    const family: Relation[] = [];
    for (const child of [undefined, ...contract.children]) {
      const { table, columns, key } = child ?? contract;
      let typeName = pascalCase(table);
      while (typeNames.has(`${schema}.${typeName}`)) typeName += '_';
      typeNames.add(`${schema}.${typeName}`);
      family.push({
        ...{ source: contract.source, schema, contract, table, columns, key, typeName },
        stem: plainName(table),
        description: (child?.lists.at(-1) ?? contract).description,
        checks: contract.checks.filter((check) => check.table === table),
        parent: family.find((other) => other.table === child?.parent),
      });
    }
    return family;
  });
}

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export function bySource(relations: Relation[]): [source: string, relations: Relation[]][] {
  return [...groupBy(relations, ({ source }) => source)];
}

/** Those whose two ends are both among the relations. */
export function foreignKeysOf(relations: Relation[]): ForeignKey[] {
  const families = groupBy(relations, ({ contract }) => contract);
  const contracts = [...families.keys()];
  return relations.flatMap((from) => {
    const declared = from.checks.flatMap((check) => {
      if (check.measure.metric !== 'relationship') return [];
      const target = referenced(contracts, from, check.measure);
      const to = target && families.get(target.contract)?.find(({ table }) => table === target.table);
      const columns = check.measure.from.map((name) => from.columns.find((column) => column.name === name));
      return to && allFound(columns) && allFound(target.columns)
        ? { from, columns, to, targets: target.columns, check }
        : [];
    });
    const { parent, key } = from;
    return parent ? [{ from, columns: key.slice(0, -1), to: parent, targets: parent.key }, ...declared] : declared;
  });
}

const allFound = (columns: (Column | undefined)[]): columns is Column[] => !columns.includes(undefined);
