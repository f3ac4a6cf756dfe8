import type { Credentials, Login } from './auth.ts';
import type { HttpResponse } from './message.ts';

/** Systems lock an account after as few as three wrong passwords. */
const MOST_REFUSALS = 2;

/** Requests at the same time share one login, and one renewal. A login that was refused is not tried again. */
export class Session {
  readonly #login: Login;
  #current: Promise<Credentials> | undefined;
  #wasAccepted = false;
  readonly #refusals: HttpResponse[] = [];

  constructor(login: Login) {
    this.#login = login;
  }

  async authorized(send: (credentials: Credentials) => Promise<HttpResponse>): Promise<HttpResponse> {
    const lastStraw = this.#refusals[MOST_REFUSALS - 1];
    if (lastStraw && !this.#wasAccepted) return lastStraw;
    let credentials = await this.#credentials();
    let response = await send(credentials);
    if (response.status === 401 && this.#login.renews) {
      credentials = await this.#credentials(credentials);
      response = await send(credentials);
    }
    this.#login.observe?.(response, credentials);
    if (response.status < 400) this.#wasAccepted = true;
    else if (response.status === 401 && this.#login.sendsPassword && !this.#wasAccepted) this.#refusals.push(response);
    return response;
  }

  async end(): Promise<void> {
    // A session that cannot be ended times out on the server.
    await this.#current?.then((credentials) => this.#login.end?.(credentials)).catch(() => undefined);
  }

  /** Gives credentials other than the `stale` ones. */
  async #credentials(stale?: Credentials): Promise<Credentials> {
    this.#current ??= this.#login.obtain();
    const seen = this.#current;
    const credentials = await seen;
    if (credentials !== stale && performance.now() < (credentials.expiresAt ?? Infinity)) return credentials;
    if (this.#current === seen) this.#current = this.#login.obtain();
    return this.#current;
  }
}
