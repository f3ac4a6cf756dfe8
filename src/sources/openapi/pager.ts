import type { Endpoint, Pagination } from '../../model/endpoint.ts';
import { counted } from '../../model/names.ts';
import type { HttpClient } from '../http/client.ts';
import type { ListedPage } from '../http/confirm.ts';
import { digestOf } from '../http/json-body.ts';
import { type HttpRequest, type HttpResponse, isSuccess } from '../http/message.ts';
import { pages, type Turn } from '../http/pages.ts';
import { Answer } from './answer.ts';
import { isCutOff, PAST_THE_END } from './cut-off.ts';
import { type Asking, endpointRequest } from './endpoint-request.ts';
import { asCount, faultOf, type Signs, signsOf } from './more-pages.ts';

const UNPAGED_HELP =
  'set pagination in das.endpoint; if this one answer is the whole list, set it to { type: none, stable: true }';
const PAGING_HELP =
  'check pagination in das.endpoint and the key of the contract, and have the server sort by a unique field';
const MOST_EMPTY_PAGES = 1000;

export function pagingHelp(pagination: Pagination | undefined): string {
  return (pagination?.type ?? 'none') === 'none' ? UNPAGED_HELP : PAGING_HELP;
}

export function isPositional(pagination: Pagination | undefined): boolean {
  return pagination?.type === 'offset' || pagination?.type === 'page';
}

/** One pass over the pages of a list. It ends only where the server leaves no doubt that no record is left. */
export class Pager {
  readonly #client: HttpClient;
  readonly #endpoint: Endpoint;
  readonly #pagination: Pagination;
  readonly #asking: Asking;
  #pages = 0;
  #rows = 0;
  #emptyInARow = 0;
  #firstCount = 0;
  #lastDigest: string | undefined;
  /** Of the page to come. It is asked for all the same, and these say what may stand for an empty one. */
  #isPastEnd = false;
  #mayBePastEnd = false;

  constructor(client: HttpClient, endpoint: Endpoint, asking: Asking) {
    this.#client = client;
    this.#endpoint = endpoint;
    this.#pagination = endpoint.pagination ?? { type: 'none' };
    this.#asking = asking;
  }

  /** A first page that is answered with one of the `absent` statuses gives no page at all. */
  async *scan(absent?: readonly number[]): AsyncGenerator<ListedPage> {
    const first = { ...this.#request(this.#position()), tolerate: absent };
    for await (const page of pages(this.#client, first, (response, request) => this.#turn(response, request)))
      if (page) yield page;
  }

  async #turn(response: HttpResponse, request: HttpRequest): Promise<Turn<ListedPage | undefined>> {
    if (!isSuccess(response)) return this.#end(response);
    const { url } = response;
    const { total_path, size, stable } = this.#pagination;
    const answer = new Answer(this.#client, this.#endpoint, response);
    const { records } = answer;
    const fault = faultOf(answer);
    if (fault && request.tolerate === PAST_THE_END) return this.#end(response);
    if (fault)
      throw this.#client.refusal(
        response,
        `it has no records, and its member ${fault} tells of a fault; run the same command again when that is over`,
      );
    const digest = records.count > 0 ? digestOf(records) : undefined;
    // Some servers answer a page past the last with the last once more.
    if (digest && digest === this.#lastDigest && this.#isPastEnd && isPositional(this.#pagination))
      return this.#end(response);
    this.#lastDigest = digest;
    if (this.#pages++ === 0) this.#firstCount = records.count;
    this.#rows += records.count;
    this.#emptyInARow = digest ? 0 : this.#emptyInARow + 1;
    if (this.#emptyInARow > MOST_EMPTY_PAGES)
      throw this.#client.failure(
        url,
        `follows ${counted(MOST_EMPTY_PAGES, 'empty page')}, and is empty too`,
        PAGING_HELP,
      );

    const signs: Signs = stable ? { nextUrl: answer.nextLink, isLast: false } : signsOf(answer);
    const total = asCount(answer.at(total_path)) ?? signs.total;
    // A full first page that equals the total may just have counted itself.
    const isTotalMet = this.#rows === total || this.#pages === signs.pageCount || signs.isLast;
    const isFullFirst = this.#pages === 1 && records.count === size;
    this.#isPastEnd = (isTotalMet && !isFullFirst) || records.count < this.#firstCount;
    this.#mayBePastEnd = this.#isPastEnd || isTotalMet || (this.#pages === 1 && records.count < (size ?? 0));
    return { page: { records, url, total }, next: this.#next(answer, signs, request) };
  }

  /** The server has no page to give where the list seemed to end. */
  async #end({ url }: HttpResponse): Promise<Turn<undefined>> {
    if (this.#rows > 0 && (await isCutOff(this.#client, this.#endpoint, this.#asking, this.#rows, this.#firstCount))) {
      throw this.#client.failure(
        url,
        `gives no page after ${counted(this.#rows, 'record')}, which looks like the server's limit and not the list's end`,
        'page by a token or by the last key, or split the list among contracts with das.filter',
      );
    }
    return { page: undefined };
  }

  #next(answer: Answer, signs: Signs, request: HttpRequest): HttpRequest | undefined {
    const pagination = this.#pagination;
    const { has_more_path: flag, size } = pagination;
    const { url } = answer.response;
    const { count } = answer.records;
    const said = String(answer.at(flag));
    if (said === 'false') return undefined;
    const hasMore = said === 'true' ? flag : signs.hasMore;
    const follow = (link: unknown) =>
      link ? { ...request, tolerate: undefined, url: this.#client.link(String(link), url) } : undefined;

    let next: HttpRequest | undefined;
    if (pagination.type === 'none') next = follow(signs.nextUrl);
    else if (pagination.type === 'link') next = follow(answer.nextLink);
    else if (pagination.type === 'next_url') next = follow(answer.at(pagination.next_path));
    else if (pagination.type === 'token') {
      const token = answer.at(pagination.next_path) ?? '';
      if (token !== '' && token !== false && !(signs.isLast && count === 0))
        next = this.#request({ [pagination.param]: token });
    } else if (count > 0 || (pagination.type === 'page' && hasMore)) {
      // A short page is no end, as servers cap the size.
      return { ...this.#request(this.#position()), tolerate: this.#mayBePastEnd ? PAST_THE_END : undefined };
    }
    if (next) return next;

    const isUnpaged = pagination.type === 'none' && this.#pages === 1 && !pagination.stable;
    const sign =
      hasMore ||
      ((count > 0 || isUnpaged) && signs.more) ||
      (isUnpaged && (signs.pageCount ?? 0) > 1 && 'its number of pages') ||
      (isUnpaged && count === size && signs.total !== count && 'a page as large as size under pagination');
    if (!sign) return undefined;
    throw this.#client.failure(
      url,
      `has more records, to judge by ${sign}, and das cannot tell how to ask for them`,
      pagingHelp(pagination),
    );
  }

  /** The offset or the number of the page to come. */
  #position(): Record<string, number> {
    const pagination = this.#pagination;
    if (pagination.type === 'offset') return { [pagination.param]: (pagination.first ?? 0) + this.#rows };
    if (pagination.type !== 'page') return {};
    const { param, first = 1, size_param, size = 0 } = pagination;
    // A server that caps the size may still count pages by the size that was asked for.
    const capped =
      size_param && this.#firstCount > 0 && this.#firstCount < size ? { [size_param]: this.#firstCount } : {};
    return { [param]: first + this.#pages, ...capped };
  }

  #request(paging: Record<string, unknown>): HttpRequest {
    const controls = { ...this.#asking.controls, ...paging };
    return endpointRequest(this.#client, this.#endpoint, { ...this.#asking, controls });
  }
}
