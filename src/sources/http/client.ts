import type { DasError } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import { Address } from './address.ts';
import { Channel } from './channel.ts';
import { httpFailure, refused } from './errors.ts';
import { type HttpRequest, type HttpResponse, header, isSuccess } from './message.ts';
import { type Query, withQuery } from './query.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 10;

/** All requests to one source. */
export class HttpClient {
  /** What whoever runs it should know, for `Source.notices`. */
  readonly notices = new Set<string>();
  readonly #context: SourceContext;
  readonly #address: Address;
  readonly #channel: Channel;

  /** Contacts nothing. */
  constructor(context: SourceContext) {
    this.#context = context;
    this.#address = new Address(context);
    this.#channel = new Channel(context, this.#address, (notice) => this.notices.add(notice));
  }

  /** For `Source.origin`. An SAP client or company is another place, though its address is the same. */
  get origin(): string {
    const { base, params, headers } = this.#address;
    const { auth } = this.#context.settings;
    const company = auth?.type === 'cookie' ? auth.body.CompanyDB : undefined;
    return withQuery(base, { 'sap-client': params['sap-client'] ?? headers['sap-client'], CompanyDB: company }).href;
  }

  /** For `Source.asks`: the settings that may change which records come, without their secrets. */
  get asks(): object {
    return this.#address.openSettings;
  }

  /** What the server's clock showed at the least, at one of our `Date.now()`. Known once it has answered. */
  serverTime(ours: number): number {
    return ours + this.#channel.clockOffset;
  }

  /** A path below the endpoint, or a whole URL. */
  url(path: string, query?: Query): URL {
    return this.#address.url(path, query);
  }

  /** Where a link in a response leads, after `rewrite`, and with no secret in it. */
  link(link: string, from: URL): URL {
    const url = this.#address.follow(link, from);
    if (!url) throw this.failure(from, `links to ${link}, which is no web address`);
    return url;
  }

  /** An error about what a URL answered, with secrets masked. `what` goes on from the URL, as in "has no count". */
  failure(url: URL, what: string, help?: string): DasError {
    return httpFailure(this.#context, url, what, help);
  }

  /** The error that `request` throws for a status that is not tolerated. */
  refusal(response: HttpResponse, help?: string): DasError {
    const lacksLogin = [401, 403].includes(response.status);
    return refused(this.#context, response, help ?? (lacksLogin ? this.#address.strayHelp(response.url) : undefined));
  }

  async request(first: HttpRequest): Promise<HttpResponse> {
    let request = first;
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const response = await this.#channel.send(request);
      if (isSuccess(response) || request.tolerate?.includes(response.status)) return response;
      const location = header(response, 'location');
      if (!REDIRECTS.includes(response.status) || location === undefined) throw this.refusal(response);
      // A search that lost its body would find other records, so only a 303 turns it into a GET.
      const asGet = response.status === 303 ? ({ method: 'GET', body: undefined } as const) : {};
      request = { ...request, ...asGet, url: this.link(location, response.url) };
    }
    throw this.failure(first.url, `redirects more than ${MOST_REDIRECTS} times`);
  }

  close(): Promise<void> {
    return this.#channel.close();
  }
}
