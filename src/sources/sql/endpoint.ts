import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { failure, messageOf } from '../../model/problem.ts';
import type { ServerContext } from '../../model/source.ts';

/** `URL` refuses hosts such as `erp\LIVE` and `erp,1433`. */
const PARTS = /^[^:+]+\+?([^:]*):\/\/(?:([^/?:]*)(?::([^/?]*))?@)?([^/?]*)\/?([^?]*)\??(.*)$/s;
const SERVER = /^(\[[\da-f:.]+\]|[\w.-]*)(?:\\([\w$#-]+))?(?:[:,] ?(\d{1,5}))?$/i;
export const CONNECT_TIMEOUT_SECONDS = 30;

/** Drivers spell one parameter as `ssl_mode`, `Ssl Mode` and `sslMode`. */
const folded = (name: string) => name.toLowerCase().replace(/[-_ ]/g, '');

/** A stray % stays as it is. */
export const percentDecode = (text: string) =>
  text.replace(/(%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());

export function badEndpoint({ name, redact }: ServerContext, reason: string, example: string) {
  return failure('badSetting', `${name}: cannot use the endpoint: ${redact(reason)}`, {
    help: `write it like ${example}`,
  });
}

/** A URL as SQLAlchemy reads it. A parameter that nothing asks for is an error, so that none is dropped in silence. */
export class Endpoint {
  /** What follows the + in the scheme. */
  readonly flavour: string;
  readonly user: string;
  readonly password: string;
  readonly server: string;
  readonly path: string;
  readonly #root: string;
  readonly #unread = new Map<string, [name: string, value: string]>();

  private constructor(url: string, root: string) {
    const [, flavour = '', user = '', password = '', server = '', path = '', query] = PARTS.exec(url) ?? [];
    this.flavour = flavour.toLowerCase();
    this.user = percentDecode(user);
    this.password = percentDecode(password);
    this.server = percentDecode(server);
    this.path = percentDecode(path);
    this.#root = root;
    for (const [name, value] of new URLSearchParams(query)) this.add(name, value);
  }

  static read<Address>(context: ServerContext, example: string, read: (endpoint: Endpoint) => Address): Address {
    try {
      const endpoint = new Endpoint(context.settings.endpoint, context.root);
      const address = read(endpoint);
      for (const [name] of endpoint.#unread.values()) throw new Error(`das does not know the parameter ${name}`);
      return address;
    } catch (error) {
      throw badEndpoint(context, messageOf(error), `${example}, with the login in .env`);
    }
  }

  add(name: string, value: string): void {
    const [, earlier = value] = this.#unread.get(folded(name)) ?? [];
    if (earlier !== value) throw new Error(`${name} is given twice`);
    this.#unread.set(folded(name), [name, value]);
  }

  /** Takes a parameter, under any of its names. */
  text(...names: string[]): string | undefined {
    const values = names.map((name) => this.#unread.get(folded(name))?.[1]);
    for (const name of names) this.#unread.delete(folded(name));
    return values.find(Boolean);
  }

  switch(name: string): boolean | undefined {
    const value = this.text(name);
    if (value === undefined) return undefined;
    if (!/^(true|yes|on|1|false|no|off|0)$/i.test(value)) throw new Error(`${name} is true or false, not ${value}`);
    return /^(true|yes|on|1)$/i.test(value);
  }

  place(name: string): string | undefined {
    const path = this.text(name);
    return path && resolve(this.#root, path);
  }

  file(name: string): string | undefined {
    const path = this.place(name);
    const content = path && readFileSync(path, 'utf8');
    // Node would take an empty authority for none, and trust its own.
    if (content === '') throw new Error(`the file of ${name} is empty`);
    return content;
  }

  connectSeconds(synonyms: string[], unit: 'seconds' | 'milliseconds' = 'seconds'): number {
    const seconds = Number(this.text('connect_timeout', ...synonyms) ?? 0) / (unit === 'seconds' ? 1 : 1000);
    if (!(seconds >= 0 && seconds <= 86_400)) throw new Error(`its timeout is a number of ${unit}, up to a day`);
    return seconds || CONNECT_TIMEOUT_SECONDS;
  }

  /** A name in lower case stands for the upper case, as it does in SQL. */
  schema(...synonyms: string[]): string | undefined {
    return this.text('schema', ...synonyms)?.replace(/^[a-z][a-z\d_$#]*$/, (name) => name.toUpperCase());
  }
}

export function serverOf(text: string): { host: string; instance?: string; port?: number } {
  const [, host, instance, port] = SERVER.exec(text) ?? [];
  if (!host || Number(port) > 65_535) throw new Error(text ? `${text} is no host and port` : 'it names no host');
  return { host: host.toLowerCase().replace(/^\[|\]$/g, ''), instance, port: Number(port) || undefined };
}
