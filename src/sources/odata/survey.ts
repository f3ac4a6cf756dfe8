import { abridged } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import type { ReadRequest } from '../../model/source.ts';
import { ignoresFilter, probe } from './abilities.ts';
import { Binding } from './binding.ts';
import { CursorFilter } from './cursor-filter.ts';
import { Feed } from './feed.ts';
import { type Entity, entityOf, locateSet } from './metadata/entity-set.ts';
import { PagingKey } from './paging-key.ts';
import type { Scan } from './scan.ts';
import { selectable } from './selection.ts';
import type { Service } from './service.ts';
import { hidesFields, vendorOf } from './vendors.ts';

const DEFAULT_PAGE_SIZE = 1000;

export interface Survey {
  /** Every row that the contract covers. */
  whole: Scan;
  /** Only those that may have changed, where the read is incremental. */
  changed?: Scan;
  binding: Binding;
  cursor?: CursorFilter;
  /** The fields that `$metadata` gives the set's entities. */
  declared: string[];
  notices: string[];
}

/** Finds a contract's entity set, and how its service lets it be read. */
export async function survey(service: Service, request: ReadRequest): Promise<Survey> {
  const { contract, watermark } = request;
  const { schemas, sets } = await service.metadata();
  const { version } = schemas;
  const { set, path } = locateSet(contract, sets);
  const entity = entityOf(schemas, set);
  const { params = {}, countsUpTo } = vendorOf(entity.type);
  const feed = new Feed(service.client, {
    path,
    version,
    countsUpTo,
    params: Object.fromEntries(Object.entries(params).filter(([name]) => !service.hasParameter(name))),
    pageSize: service.settings.page_size ?? DEFAULT_PAGE_SIZE,
  });
  const binding = new Binding(contract, entity);
  const key = new PagingKey(binding.pagingKey, version);
  const cursor = contract.cursor && new CursorFilter(feed, contract.cursor, binding.require(contract.cursor.column));

  const own = contract.filter ? [contract.filter] : [];
  let abilities = await probe(feed, key, own);
  if (contract.filter && (await ignoresFilter(feed, abilities, contract.filter))) {
    throw failure('sourceFailed', `${contract.id}: the service ignores das.filter, and would give every row`, {
      place: contract.file,
      help: 'try a simpler condition, or take das.filter out',
    });
  }
  const initial = await cursor?.initial({ feed, key, abilities, filter: own });
  const filter = initial ? [...own, initial] : own;
  if (initial) abilities = await probe(feed, key, filter);

  const scan: Scan = { feed, key, abilities, filter, expand: binding.expand };
  const { select, notices } = await chooseFields(scan, entity, binding, request);
  const whole = { ...scan, select };
  const changes = watermark === undefined ? undefined : await cursor?.changes(whole, watermark);
  if (watermark !== undefined && changes === undefined)
    notices.push('the service cannot be asked for the changed rows alone, so every row was read');
  return {
    whole,
    changed: changes === undefined ? undefined : { ...whole, filter: [...filter, changes] },
    binding,
    cursor,
    declared: [...entity.properties, ...entity.derived].map(({ name }) => name),
    notices,
  };
}

/** Most services send every field, so `$select` only saves work there, and can be done without. */
async function chooseFields(
  { feed, key, filter, expand, abilities }: Scan,
  entity: Entity,
  binding: Binding,
  { fates }: ReadRequest,
): Promise<{ select?: string[]; notices: string[] }> {
  const few = { filter, expand, top: abilities.granted.top };
  if (!hidesFields(entity) || !abilities.granted.select) {
    const select = binding.selection;
    return { select: select && (await feed.attempt({ ...few, select })) ? select : undefined, notices: [] };
  }
  const names = entity.properties.map(({ name }) => name);
  const fated = fates(names, false);
  const wanted = names.filter((name, index) => fated[index] !== 'drop' || key.names.includes(name));
  const select = await selectable(feed, few, wanted);
  const refused = wanted.filter((name) => !select.includes(name));
  return {
    select,
    notices: refused.length
      ? [`the service will not list these fields, to this login or to any: ${abridged(refused, 20)}`]
      : [],
  };
}
