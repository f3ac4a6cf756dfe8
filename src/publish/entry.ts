import { stopIfAborted } from '../model/problem.ts';
import type { PublishedTable } from '../model/publication.ts';
import type { Destination, Outgoing, PublishContext, Publisher, Slot } from '../model/publisher.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { deliver } from './deliver.ts';
import { assertExpected } from './expect.ts';
import { groupsOf, type Link, linkTo, parentsOf } from './groups.ts';
import { type Offer, type Shipment, shipmentOf } from './shipment.ts';
import { WorkTables } from './work-tables.ts';

/** One table of an entry, and how it fares. */
export interface Item {
  offer: Offer;
  report: PublishedTable;
  shipment?: Shipment;
  slot?: Slot;
}

export interface Job {
  context: PublishContext;
  warehouse: Warehouse;
  publisher: Publisher;
  /** The bytes that DuckDB gets for a table. */
  budget(table: Outgoing): number;
  /** Opens the target, when another program has let go of it. */
  open(): Promise<Destination>;
  begin(item: Item): void;
  fail(error: unknown, item: Item): void;
  /** An expectation has failed, with these tables published. */
  doubt(error: unknown, place: string, items: Item[]): void;
  note(notice: string): void;
}

/** `items` are all of the entry's tables. Those that are `skipped` hold back what needs them. */
export async function publishEntry(job: Job, items: Item[]): Promise<void> {
  const ready = await prepare(job, items);
  if (ready.length === 0) return;
  const work = new WorkTables(job.warehouse);
  const destination = await job.open();
  try {
    const tables = ready.map(({ shipment }) => shipment.table);
    const declared = tables.flatMap((child) => child.parents.map(({ table }): Link => [child, table]));
    const links = [...declared, ...((await destination.links?.(tables)) ?? [])];
    for (const group of groupsOf(tables, links, job.publisher.isOneFile ?? false)) {
      const members = group.flatMap((table) => ready.filter(({ shipment }) => shipment.table === table));
      await publishGroup(job, destination, work, members);
      stopIfAborted(job.context.signal);
    }
    await work.drop();
    if (!job.context.dryRun) await job.warehouse.withinBudget(Infinity, () => runExpectations(job, items));
  } finally {
    await destination.close();
  }
}

type Ready = Item & { shipment: Shipment };

async function prepare({ context, warehouse, publisher, fail }: Job, items: Item[]): Promise<Ready[]> {
  const offers = items.map(({ offer }) => offer);
  const parents = new Map<Item, Item[]>();
  const attempt = async (step: (item: Item) => Promise<void>) => {
    for (const item of items.filter(({ offer, report }) => !offer.skipped && report.outcome !== 'failed'))
      await step(item).catch((error) => fail(error, item));
  };
  await attempt(async (item) => {
    item.shipment = await shipmentOf(warehouse, publisher, context.publication, item.offer);
  });
  await attempt(async (item) => {
    for (const [offer, columns] of parentsOf(item.offer, offers)) {
      const parent = items[offers.indexOf(offer)] as Item;
      parents.set(item, [...(parents.get(item) ?? []), parent]);
      if (parent.shipment) item.shipment?.table.parents.push(linkTo(parent.shipment, item.shipment, columns));
    }
  });
  const ready = new Set(items.filter((item): item is Ready => !!item.shipment && item.report.outcome !== 'failed'));
  for (let size = -1; size !== ready.size; ) {
    size = ready.size;
    for (const item of ready) {
      const absent = (publisher.isOneFile ? items : parents.get(item))?.find((other) => !ready.has(other as Ready));
      if (absent && ready.delete(item)) heldBack(item, absent);
    }
  }
  return [...ready];
}

function heldBack({ report }: Item, { offer }: Item): void {
  report.notices.push(`skipped, as it goes together with ${offer.source}, which is not published`);
}

async function publishGroup(job: Job, destination: Destination, work: WorkTables, members: Ready[]): Promise<void> {
  let [current, since] = [members[0] as Ready, performance.now()];
  const turn = (index: number) => {
    current.report.seconds = Math.round(current.report.seconds * 1000 + performance.now() - since) / 1000;
    [current, since] = [members[index] as Ready, performance.now()];
    job.begin(current);
  };
  try {
    const shipments = members.map(({ shipment }) => shipment);
    const budget = Math.max(...shipments.map(({ table }) => job.budget(table)));
    const delivered = await job.warehouse.withinBudget(budget, async () => {
      await work.drop();
      return deliver(job.context, destination, work, shipments, turn);
    });
    turn(0);
    for (const [index, { slot, ...result }] of delivered.entries())
      Object.assign(Object.assign(members[index] as Ready, { slot }).report, result);
  } catch (error) {
    stopIfAborted(job.context.signal);
    job.fail(error, current);
    for (const member of members) if (member !== current) heldBack(member, current);
  }
}

async function runExpectations({ context, warehouse, doubt, note }: Job, items: Item[]): Promise<void> {
  const slots = new Map(items.map(({ offer, slot }) => [offer.name.toLowerCase(), slot]));
  for (const { name, sql, place } of context.publication.expect) {
    const read = new Set<string>();
    const absent = await assertExpected(warehouse, slots, name, sql, read).catch((error) => {
      const published = items.filter(({ slot }) => slot);
      const named = published.filter(({ offer }) => read.has(offer.name.toLowerCase()));
      doubt(error, place, named.length ? named : published);
    });
    if (absent) note(`the expectation ${name} was not tested, as ${absent} was not published`);
  }
}
