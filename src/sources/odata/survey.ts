import type { Contract } from '../../model/contract.ts';
import { failure } from '../../model/problem.ts';
import { ignoresFilter, probe } from './abilities.ts';
import { Binding } from './binding.ts';
import { CursorFilter } from './cursor-filter.ts';
import { Feed } from './feed.ts';
import { entityOf, locateSet } from './metadata/entity-set.ts';
import { PagingKey } from './paging-key.ts';
import type { Scan } from './scan.ts';
import type { Service } from './service.ts';
import { vendorOf } from './vendors.ts';

const DEFAULT_PAGE_SIZE = 1000;

export interface Survey {
  /** Every row that the contract covers. */
  scan: Scan;
  binding: Binding;
  cursor?: CursorFilter;
  /** The fields that `$metadata` gives the set's entities. */
  declared: string[];
}

/** Finds a contract's entity set, and how its service lets it be read. */
export async function survey(service: Service, contract: Contract): Promise<Survey> {
  const { client, settings } = service;
  const { schemas, sets } = await service.metadata();
  const { version } = schemas;
  const { set, path } = locateSet(contract, sets);
  const entity = entityOf(schemas, set);
  const vendor = vendorOf(entity.type);
  const binding = new Binding(contract, entity);
  const params = Object.fromEntries(Object.entries(vendor.params ?? {}).filter(([name]) => !service.sets(name)));
  const feed = new Feed(client, { path, version, params, pageSize: settings.page_size ?? DEFAULT_PAGE_SIZE });
  const key = new PagingKey(binding.pagingKey, version);
  const cursor = contract.cursor && new CursorFilter(contract.cursor, binding.require(contract.cursor.column), version);

  const own = contract.filter ? [contract.filter] : [];
  const accepts = async (condition: string) => Boolean(await feed.attempt({ filter: [...own, condition], top: 1 }));
  const filter = [...own, ...((await cursor?.initial(accepts)) ?? [])];
  const abilities = await probe(feed, key, filter);
  if (contract.filter && (await ignoresFilter(feed, abilities, contract.filter))) {
    throw failure('sourceFailed', `${contract.id}: the service ignores das.filter, and would give every row`, {
      place: contract.file,
      help: 'try a simpler condition, or take das.filter out',
    });
  }

  const { expand, selection } = binding;
  // Without $select, such a service would leave columns NULL, so there its refusal is an error.
  const mustSelect = vendor.sendsSomeFields;
  const selects =
    selection &&
    (mustSelect || (await feed.attempt({ filter, select: selection, expand, top: abilities.granted.top })));
  return {
    scan: { feed, key, abilities, filter, expand, select: selects ? selection : undefined },
    binding,
    cursor,
    declared: [...entity.properties, ...entity.derived].map(({ name }) => name),
  };
}
