import type { HttpClient } from '../http/client.ts';
import { type HttpRequest, type HttpResponse, isSuccess } from '../http/message.ts';
import { type Query, withQuery } from '../http/query.ts';
import type { Version } from './metadata/schemas.ts';
import { countIn, type Page, pageOf } from './page.ts';

/** How services say that they do not take a query option. SAP Gateway says it with 500. */
const REFUSALS = [400, 405, 414, 422, 500, 501];

export interface QueryOptions {
  /** Conditions that must all hold. */
  filter?: string[];
  orderBy?: string[];
  select?: string[];
  expand?: string[];
  top?: number;
  skip?: number;
  count?: boolean;
}

export interface FeedSettings {
  path: string;
  version: Version;
  pageSize: number;
  params?: Query;
  /** A count of this many says only that there are no fewer. */
  countsUpTo?: number;
}

/** The requests for one entity set, in its version's spelling. */
export class Feed {
  readonly client: HttpClient;
  readonly version: Version;
  readonly pageSize: number;
  readonly #url: URL;
  readonly #countsUpTo: number;
  readonly #headers: Record<string, string>;

  constructor(client: HttpClient, { path, version, pageSize, params, countsUpTo = Infinity }: FeedSettings) {
    this.client = client;
    this.version = version;
    this.pageSize = pageSize;
    this.#url = client.url(path, params);
    this.#countsUpTo = countsUpTo;
    this.#headers = {
      // Without it, a service that is written in JavaScript rounds its own long numbers.
      accept: version === 4 ? 'application/json;IEEE754Compatible=true' : 'application/json',
      prefer: `odata.maxpagesize=${pageSize}`,
      ...(version < 4 && { maxdataserviceversion: `${version}.0` }),
    };
  }

  request({ filter = [], orderBy, select, expand, top, skip, count }: QueryOptions): HttpRequest {
    const list = (items?: string[]) => items?.join(',') || undefined;
    const query = {
      $filter: (filter.length > 1 ? filter.map((condition) => `(${condition})`) : filter).join(' and ') || undefined,
      $orderby: list(orderBy),
      $select: list(select),
      $expand: list(expand),
      $top: top,
      $skip: skip,
      ...(count && (this.version === 4 ? { $count: true } : { $inlinecount: 'allpages' })),
    };
    return this.follow(withQuery(this.#url, query));
  }

  /** For a later page, where there is another way to go on if the service refuses it. */
  hopeful(options: QueryOptions): HttpRequest {
    return { ...this.request(options), tolerate: [400, 501] };
  }

  follow(url: URL): HttpRequest {
    return { url, headers: this.#headers };
  }

  page(response: HttpResponse): Page {
    const page = pageOf(this.client, response);
    return { ...page, total: this.#believed(page.total) };
  }

  async fetch(filter: string[]): Promise<Page> {
    const response = await this.client.request({
      ...this.request({ filter }),
      tolerate: filter.length ? [400, 501] : [],
    });
    if (isSuccess(response)) return this.page(response);
    throw this.client.refusal(
      response,
      `check das.filter: it is OData v${this.version}, with the service's names, as in Country eq 'DE'`,
    );
  }

  /** The first page, or undefined if the service refuses the options. */
  async attempt(options: QueryOptions, refusals = REFUSALS): Promise<Page | undefined> {
    const response = await this.client.request({ ...this.request(options), tolerate: refusals });
    return isSuccess(response) ? this.page(response) : undefined;
  }

  /** By the set's `/$count`, which some offer in place of a count in the page. */
  async count(filter: string[]): Promise<number | undefined> {
    const { url, headers } = this.request({ filter });
    url.pathname += '/$count';
    const tolerate = [...REFUSALS, 403, 404, 406, 415];
    const response = await this.client.request({ url, headers: { ...headers, accept: 'text/plain' }, tolerate });
    return this.#believed(isSuccess(response) ? countIn(response.body.toString().trim()) : undefined);
  }

  #believed(count: number | undefined): number | undefined {
    return count === this.#countsUpTo ? undefined : count;
  }
}
