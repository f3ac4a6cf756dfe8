import { didYouMean } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import type { Outgoing } from '../model/publisher.ts';
import { columnNamed, type Offer, type Shipment } from './shipment.ts';

export type Link = [child: Outgoing, parent: Outgoing];

/** The offers that one refers to, each with the columns that hold its key, if das.yaml gives them. */
export function parentsOf(offer: Offer, all: Offer[]): [Offer, string[] | undefined][] {
  const declared = Object.entries(offer.setting.references).map(([name, columns]): [Offer, string[]] => {
    const parent = all.find((one) => [one.name, one.source, `${one.setting.schema}.${one.name}`].includes(name));
    if (parent) return [parent, columns];
    const names = all.map((one) => one.name);
    throw failure('badSetting', `it refers to ${name}, which this entry does not publish`, {
      help: didYouMean(name, names),
    });
  });
  const own = all.find(({ source }) => source === offer.parent);
  const isImplied = own && !own.setting.key && !declared.some(([parent]) => parent === own);
  return isImplied ? [...declared, [own, undefined]] : declared;
}

/** A child table's key begins with its parent's. */
export function linkTo({ table }: Shipment, child: Shipment, given: string[] | undefined): Outgoing['parents'][number] {
  const columns = (given ?? child.offer.key.slice(0, -1)).map((name) => columnNamed(child.table.columns, name));
  if (columns.length > 0 && columns.length === table.key.length) return { table, columns };
  throw failure('badSetting', `its reference to ${table.name} does not match the key of that table`, {
    help: `give ${table.name} a key, and name one column here for each of its columns`,
  });
}

/** Tables that keys connect form a group, in which parents come first. Those in a cycle keep their order. */
export function groupsOf(tables: Outgoing[], links: Link[], isOneGroup: boolean): Outgoing[][] {
  const [ordered, seen] = [[] as Outgoing[], new Set<Outgoing>()];
  const visit = (table: Outgoing) => {
    if (seen.has(table)) return;
    seen.add(table);
    for (const [child, parent] of links) if (child === table) visit(parent);
    ordered.push(table);
  };
  tables.forEach(visit);
  const leaders = new Map(tables.map((table) => [table, isOneGroup ? tables[0] : table]));
  for (const [child, parent] of links) {
    const [from, to] = [leaders.get(child), leaders.get(parent)];
    for (const [table, leader] of leaders) if (leader === from) leaders.set(table, to);
  }
  return [...new Set(leaders.values())].map((leader) => ordered.filter((table) => leaders.get(table) === leader));
}
