import { uniqueNames } from '../../../model/names.ts';
import { failure } from '../../../model/problem.ts';
import type { Discovered, DiscoverOptions, ResourceFacts, SourceContext } from '../../../model/source.ts';
import type { HttpClient } from '../../http/client.ts';
import { Answer } from '../answer.ts';
import { signsOf } from '../more-pages.ts';
import { Pager } from '../pager.ts';
import { endpointOf } from '../parent.ts';
import { ask, Refused } from './ask.ts';
import { isNode, Unusable } from './document.ts';
import { factsOf, readsSame } from './facts.ts';
import { assembled, type Listing, type Surroundings } from './listing.ts';
import type { Operation } from './operations.ts';
import { probedPaging } from './probe-paging.ts';
import { sampledListing } from './sampled-listing.ts';
import { surroundingsOf } from './surroundings.ts';
import { nounsOf } from './words.ts';

const SAMPLED_PAGES = 5;
const USUAL_PAGE_SIZES = [20, 25, 30, 50, 100, 200, 250, 500, 1000, 2000, 5000, 10_000];
const HELP =
  'name the paths that list records with --include, as in --include orders; or give the spec with --spec FILE, or spec.swagger_url in _source.yml';

/** The resources of a service with no spec: the paths named by `--include`, or else the endpoint and what it links to. */
export async function fromSample(
  client: HttpClient,
  context: SourceContext,
  { include = context.settings.bootstrap?.include ?? [] }: DiscoverOptions,
): Promise<Discovered[]> {
  const around = surroundingsOf(undefined, context.settings);
  const home = client.url('');
  const named = include.filter((glob) => !/[*?[\]{}!]/.test(glob) && glob !== nounsOf(home.pathname).at(-1));
  const addresses = named.length
    ? named.map((path) => path.replace(/^\/?/, '/'))
    : await explained(() => addressesAt(client, context));
  const names = uniqueNames(
    addresses.map((address) => nounsOf(address).join('_') || (nounsOf(home.pathname).at(-1) ?? context.name)),
    'records',
  );
  return addresses.map((address, index) => ({
    name: names[index] ?? '',
    file: named[index],
    isReadBy: (contract) => readsSame(contract, { path: address, method: endpointOf(contract).method }),
    describe: () => explained(() => sampled(client, address, around)),
  }));
}

async function explained<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    throw failure('sourceFailed', `no OpenAPI spec was found, and ${error.message}`, { help: error.help ?? HELP });
  }
}

/** An API's root may be an index, which maps names to the URLs of its lists. */
async function addressesAt(client: HttpClient, { settings, contracts }: SourceContext): Promise<string[]> {
  const own = /\/(\?|$)/.test(settings.endpoint) ? '/' : '';
  let body: unknown;
  try {
    ({ body } = await ask(client, { path: own }));
  } catch (error) {
    // Contracts written by hand need no list at the root.
    const known = contracts().map((contract) => endpointOf(contract).path);
    const isLoginRefused = error instanceof Refused && error.status === 401;
    if (!(error instanceof Unusable) || isLoginRefused || known.length === 0) throw error;
    return known;
  }
  const links = isNode(body) ? Object.values(body) : [];
  const base = client.url('/').href;
  const isIndex = links.length > 0 && links.every((link) => typeof link === 'string' && link.startsWith(base));
  return isIndex ? links.map((link) => String(link).slice(base.length - 1)) : [own];
}

async function sampled(client: HttpClient, address: string, around: Surroundings): Promise<ResourceFacts> {
  const operation: Operation = {
    method: 'GET',
    path: client.url(address).pathname,
    address,
    parameters: [],
    response: {},
    hasLinkHeader: false,
    security: [],
  };
  const unknown = assembled(operation, { steps: [], record: around.shapeOf({}), leaves: [] }, [], around);
  const reply = await ask(client, unknown.endpoint);
  const listing = sampledListing(unknown, reply, around);
  const answer = new Answer(client, listing.endpoint, reply.response);
  const { count } = answer.records;
  if (count === 0) throw new Unusable('it has no record yet to take its fields from', 'run this again when it has');

  const { more, nextUrl, isLast, total = 0, pageCount = 0 } = signsOf(answer);
  const promisesMore = more !== undefined || total > count || pageCount > 1;
  const pagination = listing.endpoint.pagination ?? (await probedPaging(client, listing, answer.records, promisesMore));
  if (!pagination && promisesMore && !nextUrl) {
    const help = 'write its contract by hand, with pagination under das.endpoint';
    throw new Unusable('it has more pages, which none of the usual parameters gives', help);
  }
  const endpoint = { ...listing.endpoint, pagination };
  const pages = [];
  for await (const { records } of new Pager(client, endpoint, {}).scan())
    if (pages.push(records) === SAMPLED_PAGES) break;
  const seen: Listing = { ...sampledListing(unknown, reply, around, pages.slice(1)), endpoint };
  const saysItsEnd = nextUrl || isLast || total || pageCount;
  if (!pagination && !saysItsEnd && USUAL_PAGE_SIZES.includes(count)) {
    seen.endpoint = { ...endpoint, pagination: { type: 'none', size: count } };
    seen.notices = [
      ...seen.notices,
      `its answer has exactly ${count} records, as a first page would, and none of the usual parameters gives more; it will not load until you set pagination in das.endpoint, or take that out if the list is whole`,
    ];
  }
  return factsOf({ listing }, seen, undefined, around.shapeOf);
}
