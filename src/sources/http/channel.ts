import { DasError, stopIfAborted } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import type { Address } from './address.ts';
import { type Credentials, loginFor } from './auth.ts';
import { withoutEchoes } from './echoes.ts';
import { unanswered } from './errors.ts';
import { type HttpRequest, type HttpResponse, header } from './message.ts';
import { withQuery } from './query.ts';
import { patient } from './retry.ts';
import { Session } from './session.ts';
import { Transport } from './transport.ts';

/** Decides what each request carries. Only the endpoint's own origin gets the login, the headers and the parameters. */
export class Channel {
  /** How far the server's clock is at least ahead of ours, in milliseconds. Never above 0. */
  clockOffset = 0;
  readonly #context: SourceContext;
  readonly #address: Address;
  readonly #transport: Transport;
  readonly #exchange: (request: HttpRequest) => Promise<HttpResponse>;
  readonly #session: Session;

  constructor(context: SourceContext, address: Address, notify: (notice: string) => void) {
    this.#context = context;
    this.#address = address;
    this.#transport = new Transport(context);
    this.#exchange = patient((request) => this.#transport.exchange(request), context.settings);
    const send = (request: HttpRequest) => this.#send(request);
    this.#session = new Session(loginFor({ context, url: (path) => address.url(path), send, notify }));
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    if (!this.#address.isHome(request.url)) return this.#send(request, undefined, this.#address.strayHelp(request.url));
    const response = await this.#session.authorized((credentials) => this.#send(request, credentials));
    const offset = Date.parse(header(response, 'date') ?? '') - Date.now();
    if (offset < this.clockOffset) this.clockOffset = offset;
    return response;
  }

  async close(): Promise<void> {
    await this.#session.end();
    await this.#transport.close();
  }

  async #send(request: HttpRequest, credentials?: Credentials, help?: string): Promise<HttpResponse> {
    const { params = {}, headers: custom = {} }: Partial<Address> = this.#address.isHome(request.url)
      ? this.#address
      : {};
    const lacking = Object.entries(params).filter(([name]) => !request.url.searchParams.has(name));
    const url = withQuery(request.url, { ...Object.fromEntries(lacking), ...credentials?.params });
    // The user's headers win, except over those of a login request.
    const chosen = credentials ? { ...request.headers, ...custom } : { ...custom, ...request.headers };
    const headers = { accept: 'application/json', ...chosen, ...credentials?.headers };
    const signal = AbortSignal.any([request.signal, this.#context.signal].filter((given) => given !== undefined));
    // Another header may name a user or a tenant, which records rightly hold too.
    const proofs = [custom.authorization ?? [], Object.values(credentials?.headers ?? {})].flat();
    try {
      const response = await this.#exchange({ ...request, url, headers, signal });
      return {
        ...response,
        url: request.url,
        body: withoutEchoes(response.body, proofs, this.#address, this.#context),
      };
    } catch (error) {
      stopIfAborted(this.#context.signal);
      if (error instanceof DasError || (error instanceof Error && 'path' in error)) throw error;
      throw unanswered(this.#context, request.url, error, help);
    }
  }
}
