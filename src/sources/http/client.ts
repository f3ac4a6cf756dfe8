import type { HttpContext } from '../../model/http-settings.ts';
import { DasError, stopIfAborted } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import { Address } from './address.ts';
import { type Credentials, loginFor, Session } from './auth.ts';
import { httpFailure, refused, unanswered } from './errors.ts';
import { type HttpRequest, type HttpResponse, header, isSuccess } from './message.ts';
import { type Query, withQuery } from './query.ts';
import { patient } from './retry.ts';
import { Transport } from './transport.ts';

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 10;

/** All requests to one source. Only the endpoint's own origin gets the login, the headers and the parameters. */
export class HttpClient {
  /** What whoever runs it should know, for `Source.notices`. */
  readonly notices = new Set<string>();
  readonly #context: SourceContext & HttpContext;
  readonly #address: Address;
  readonly #transport: Transport;
  readonly #exchange: (request: HttpRequest) => Promise<HttpResponse>;
  readonly #session: Session;
  readonly #headers: Record<string, string>;

  /** Contacts nothing. */
  constructor(context: SourceContext & HttpContext) {
    this.#context = context;
    this.#address = new Address(context);
    this.#transport = new Transport(context);
    this.#exchange = patient((request) => this.#transport.exchange(request), context.settings);
    const headers = Object.entries(context.settings.headers ?? {});
    this.#headers = Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), String(value)]));
    this.#session = new Session(
      loginFor({
        context,
        url: (path) => this.url(path),
        send: (request) => this.#send(request),
        notify: (notice) => this.notices.add(notice),
      }),
    );
  }

  /** For `Source.origin`. An SAP client or company is another place, though its address is the same. */
  get origin(): string {
    const { auth } = this.#context.settings;
    const client = this.#address.params['sap-client'] ?? this.#headers['sap-client'];
    const company = auth?.type === 'cookie' ? auth.body.CompanyDB : undefined;
    return withQuery(this.#address.base, { 'sap-client': client, CompanyDB: company }).href;
  }

  /** For `Source.asks`: the settings that may change which records come, without their secrets. */
  get asks(): object {
    const open = (values: Record<string, string>) =>
      Object.entries(values)
        .filter(([, value]) => this.#context.redact(value) === value)
        .sort();
    return { params: open(this.#address.params), headers: open(this.#headers) };
  }

  /** A path below the endpoint, or a whole URL. */
  url(path: string, query?: Query): URL {
    return this.#address.url(path, query);
  }

  /** Where a link in a response leads, after `rewrite`. */
  link(link: string, from: URL): URL {
    const url = this.#address.follow(link, from);
    if (!url) throw this.failure(from, `links to ${link}, which is no web address`);
    const secrets = [...url.searchParams].filter(([name, value]) => this.#isSecretParameter(name, value));
    return withQuery(url, Object.fromEntries(secrets.map(([name]) => [name, undefined])));
  }

  /** An error about what a URL answered, with secrets masked. `what` goes on from the URL, as in "has no count". */
  failure(url: URL, what: string, help?: string): DasError {
    return httpFailure(this.#context, url, what, help);
  }

  /** The error that `request` throws for a status that is not tolerated. */
  refusal(response: HttpResponse, help?: string): DasError {
    return refused(this.#context, response, help ?? this.#strayHelp(response.url));
  }

  async request(first: HttpRequest): Promise<HttpResponse> {
    let request = first;
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const response = await this.#authorized(request);
      if (isSuccess(response) || request.tolerate?.includes(response.status)) return response;
      const location = header(response, 'location');
      if (!REDIRECTS.includes(response.status) || location === undefined) throw this.refusal(response);
      // A search that lost its body would find other records, so only a 303 turns it into a GET.
      const asGet = response.status === 303 ? ({ method: 'GET', body: undefined } as const) : {};
      request = { ...request, ...asGet, url: this.link(location, response.url) };
    }
    throw this.failure(first.url, `redirects more than ${MOST_REDIRECTS} times`);
  }

  async close(): Promise<void> {
    await this.#session.end();
    await this.#transport.close();
  }

  async #authorized(request: HttpRequest): Promise<HttpResponse> {
    if (!this.#address.isHome(request.url)) return this.#send(request);
    const { login } = this.#session;
    let credentials = await this.#session.credentials();
    let response = await this.#send(request, credentials);
    if (response.status === 401 && login.renews) {
      credentials = await this.#session.credentials(credentials);
      response = await this.#send(request, credentials);
    }
    login.observe?.(response, credentials);
    return response;
  }

  async #send(request: HttpRequest, credentials?: Credentials): Promise<HttpResponse> {
    const isHome = this.#address.isHome(request.url);
    const usual = Object.entries(isHome ? this.#address.params : {});
    const lacking = Object.fromEntries(usual.filter(([name]) => !request.url.searchParams.has(name)));
    const url = withQuery(request.url, { ...lacking, ...credentials?.params });
    const own = isHome ? this.#headers : {};
    const headers = credentials
      ? { accept: 'application/json', ...request.headers, ...own, ...credentials.headers }
      : { accept: 'application/json', ...own, ...request.headers };
    const signal = AbortSignal.any([request.signal, this.#context.signal].filter((given) => given !== undefined));
    try {
      const response = await this.#exchange({ ...request, url, headers, signal });
      return { ...response, url: request.url };
    } catch (error) {
      stopIfAborted(this.#context.signal);
      if (error instanceof DasError || (error instanceof Error && 'path' in error)) throw error;
      throw unanswered(this.#context, request.url, error);
    }
  }

  #isSecretParameter(name: string, value: string): boolean {
    const { auth } = this.#context.settings;
    const isKey = auth?.type === 'api_key' && auth.in === 'query' && auth.name === name;
    return isKey || (name in this.#address.params && this.#context.redact(value) !== value);
  }

  #strayHelp(url: URL): string | undefined {
    if (this.#address.isHome(url)) return undefined;
    return `another origin gets no login; if it is the same service, add rewrite: { "${url.origin}": "${this.#address.base.origin}" } to _source.yml`;
  }
}
