import type { Credentials, Login } from './auth.ts';
import type { HttpResponse } from './message.ts';

/** Systems lock an account after as few as three wrong passwords. */
const MOST_REFUSALS = 2;

type Send = (credentials: Credentials) => Promise<HttpResponse>;

/** Requests at the same time share one login, and one renewal. A login that was refused is not tried again. */
export class Session {
  readonly #login: Login;
  #current: Promise<Credentials> | undefined;
  #trial: Promise<unknown> = Promise.resolve();
  #wasAccepted = false;
  readonly #refusals: HttpResponse[] = [];

  constructor(login: Login) {
    this.#login = login;
  }

  authorized(send: Send): Promise<HttpResponse> {
    if (this.#wasAccepted || !this.#login.sendsPassword) return this.#send(send);
    // Until the password has been accepted, requests go one at a time.
    const trial = this.#trial.then(async () => {
      if (this.#wasAccepted) return undefined;
      const response = this.#refusals[MOST_REFUSALS - 1] ?? (await this.#send(send));
      if (response.status === 401) this.#refusals.push(response);
      else this.#wasAccepted = true;
      return response;
    });
    this.#trial = trial.catch(() => undefined);
    return trial.then((response) => response ?? this.#send(send));
  }

  async #send(send: Send): Promise<HttpResponse> {
    let credentials = await this.#credentials();
    let response = await send(credentials);
    if (response.status === 401 && this.#login.renews) {
      credentials = await this.#credentials(credentials);
      response = await send(credentials);
    }
    this.#login.observe?.(response, credentials);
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
