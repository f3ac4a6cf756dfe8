import type { Pagination } from '../../../model/endpoint.ts';
import { snakeCase } from '../../../model/names.ts';
import type { HttpClient } from '../../http/client.ts';
import type { JsonPage } from '../../records/json-page.ts';
import { ask } from './ask.ts';
import { Unusable } from './document.ts';
import { dotted } from './envelope.ts';
import type { Listing } from './listing.ts';
import { countPaths, tokenLeaf } from './paging.ts';
import { valuesOf } from './sampled-fields.ts';

const OFFSETS = ['offset', 'skip', 'start', 'startAt', '$skip', 'from', 'sysparm_offset', 'limit_start'];
const PAGES = ['page', 'pageNumber', 'page[number]', 'pageNo', 'pageNum', 'pageIndex', 'current'];
const TOKENS = ['cursor', 'page_token', 'pageToken', 'after', 'token', 'next'];

/** With no spec, finds how a list is paged by trying the usual parameters on the server. */
export async function probedPaging(
  client: HttpClient,
  { endpoint, envelope: { leaves, steps }, key }: Listing,
  first: JsonPage,
  promisesMore: boolean,
): Promise<Pagination | undefined> {
  const probe = async (param: string, value: string | number) => {
    const reply = await ask(client, endpoint, { controls: { [param]: value } }).catch((error) => {
      if (!(error instanceof Unusable)) throw error;
    });
    const page = reply?.page(steps);
    return page?.found === 'list' || page?.found === 'null' ? page : undefined;
  };
  const identities = (page: JsonPage) =>
    key === undefined
      ? Array.from({ length: page.count }, (_, index) => page.record(index).toString())
      : valuesOf([page], key);
  const known = new Set(identities(first));
  const isFirst = (page: JsonPage | undefined) => page !== undefined && identities(page)[0] === identities(first)[0];
  const isNext = (page: JsonPage | undefined) =>
    page !== undefined &&
    (page.count > 0 || !promisesMore) &&
    !identities(page).some((identity) => known.has(identity));
  const { has_more_path, total_path } = countPaths(leaves);

  const token = tokenLeaf(leaves, 'cursor');
  if (token) {
    const [name = '', value] = [token.steps.at(-1), token.shape.keywords.sampled];
    const bare = name.replace(/^(next|end)_?(\w)/i, (_, _word, letter: string) => letter.toLowerCase());
    const paging = { type: 'token', next_path: dotted(token.steps), has_more_path } as const;
    // With one page there is nothing to try. A wrong name would bring the same token again, which fails the run.
    if (!value) return { ...paging, param: bare };
    for (const param of new Set([bare, name, ...TOKENS, `start_${snakeCase(bare)}`]))
      if (isNext(await probe(param, String(value)))) return { ...paging, param };
  }
  // A server that takes an unknown parameter for a filter gives an empty page too, but not the first one.
  for (const param of OFFSETS) {
    if (isNext(await probe(param, first.count)) && isFirst(await probe(param, 0)))
      return { type: 'offset', param, total_path };
  }
  for (const param of PAGES) {
    if (!isNext(await probe(param, 2)) && !isNext(await probe(param, 1))) continue;
    for (const start of [1, 0])
      if (isFirst(await probe(param, start))) return { type: 'page', param, first: start, total_path };
  }
  const last = key === undefined ? undefined : first.field(first.count - 1, key);
  if (key && last && has_more_path && isNext(await probe('starting_after', last)))
    return { type: 'token', param: 'starting_after', next_path: dotted([...steps, '-1', key]), has_more_path };
  return undefined;
}
