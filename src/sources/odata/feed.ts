import type { HttpClient } from '../http/client.ts';
import { type HttpRequest, type HttpResponse, isSuccess } from '../http/message.ts';
import type { Query } from '../http/query.ts';
import type { Version } from './metadata/schemas.ts';
import { type Page, pageOf } from './page.ts';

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
}

/** The requests for one entity set, in its version's spelling. */
export class Feed {
  readonly client: HttpClient;
  readonly version: Version;
  readonly pageSize: number;
  readonly url: URL;
  readonly #headers: Record<string, string>;

  constructor(client: HttpClient, { path, version, pageSize, params }: FeedSettings) {
    this.client = client;
    this.version = version;
    this.pageSize = pageSize;
    this.url = client.url(path, params);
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
    return this.follow(this.client.url(this.url.href, query));
  }

  /** For a later page, where there is another way to go on if the service refuses it. */
  hopeful(options: QueryOptions): HttpRequest {
    return { ...this.request(options), tolerate: [400, 501] };
  }

  follow(url: URL): HttpRequest {
    return { url, headers: this.#headers };
  }

  page(response: HttpResponse): Page {
    return pageOf(this.client, response);
  }

  async fetch(request: HttpRequest): Promise<Page> {
    return this.page(await this.client.request(request));
  }

  /** The first page, or undefined if the service refuses the options. */
  async attempt(options: QueryOptions): Promise<Page | undefined> {
    const response = await this.client.request({ ...this.request(options), tolerate: REFUSALS });
    return isSuccess(response) ? this.page(response) : undefined;
  }
}
