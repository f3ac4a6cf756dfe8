import { failure } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import { type Query, withQuery } from './query.ts';

/** Stands in for an endpoint whose variable is not set, which only work that contacts nothing gets this far with. */
const UNSET = 'https://endpoint.invalid';

/** Where a service is, what every request to it carries, and which links lead to it. */
export class Address {
  /** The endpoint, with no query and a closing slash. */
  readonly base: URL;
  /** Those typed in the endpoint, and `params`. */
  readonly params: Record<string, string[]>;
  readonly headers: Record<string, string>;
  readonly secretParams: [name: string, value: string][];
  /** The parameters and headers that are no secret. */
  readonly openSettings: object;
  readonly #endpoint: string;
  readonly #rewrites: [string, string][];

  constructor({ name, settings, redact }: SourceContext) {
    const { endpoint, auth, params = {}, headers = {}, rewrite = {} } = settings;
    const typed = webUrl(/\{\{\s*env_var/.test(endpoint) ? UNSET : endpoint);
    if (!typed || typed.username || typed.password) {
      throw failure('badSetting', `${name}: the endpoint must be an http:// or https:// URL with no login in it`, {
        help: 'write it like https://host/path in _source.yml, and put a login under auth',
      });
    }
    this.#endpoint = typed.origin + typed.pathname;
    this.base = new URL(this.#endpoint.replace(/\/*$/, '/'));
    this.params = Object.fromEntries([
      ...[...typed.searchParams.keys()].map((key) => [key, typed.searchParams.getAll(key)]),
      ...Object.entries(params).map(([key, value]) => [key, [value].flat().map(String)]),
    ]);
    this.headers = Object.fromEntries(
      Object.entries(headers).map(([key, value]) => [key.toLowerCase(), String(value)]),
    );

    const pairs = Object.entries(this.params).flatMap(([key, values]) =>
      values.map((value): [string, string] => [key, value]),
    );
    const isSecret = ([, value]: [string, string]) => /^(\w+ )?\*\*\*$/.test(redact(value));
    this.secretParams = pairs.filter(isSecret);
    if (auth?.type === 'api_key' && auth.in === 'query') this.secretParams.push([auth.name, auth.key]);
    const open = (all: [string, string][]) => all.filter((pair) => !isSecret(pair)).sort();
    this.openSettings = { params: open(pairs), headers: open(Object.entries(this.headers)) };

    const bare = (start: string) => (webUrl(start)?.href ?? start).replace(/\/$/, '');
    this.#rewrites = Object.entries(rewrite).map(([from, to]) => [bare(from), bare(to)]);
  }

  /** A path is below the endpoint, whether or not it starts with a slash. An empty one is the endpoint. */
  url(path: string, query: Query = {}): URL {
    const below = /^(\?|$)/.test(path) ? this.#endpoint + path : this.base.href + path.replace(/^\//, '');
    return withQuery(webUrl(path) ?? new URL(below), query);
  }

  /** Where a link that a server wrote leads, less any secret that it echoes. Undefined if that is no web address. */
  follow(link: string, from: URL): URL | undefined {
    const href = webUrl(link, from)?.href ?? '';
    const rewrite = this.#rewrites.find(
      ([start]) => href.startsWith(start) && /^[/?]?$/.test(href.charAt(start.length)),
    );
    const url = webUrl(rewrite ? rewrite[1] + href.slice(rewrite[0].length) : href);
    const echoes = this.secretParams.filter(([name, value]) =>
      [value, '***'].includes(url?.searchParams.get(name) ?? ''),
    );
    return url && withQuery(url, Object.fromEntries(echoes.map(([name]) => [name, undefined])));
  }

  isHome(url: URL): boolean {
    return url.origin === this.base.origin;
  }

  /** The next step when a request to another origin has failed. */
  strayHelp(url: URL): string | undefined {
    if (this.isHome(url)) return undefined;
    const isUpgrade =
      url.hostname === this.base.hostname && url.protocol === 'https:' && this.base.protocol === 'http:';
    const fix = isUpgrade
      ? `start the endpoint with ${url.origin}`
      : `add rewrite: { "${url.origin}": "${this.base.origin}" }`;
    return `another origin than the endpoint's gets no login; if it is the same service, ${fix} in _source.yml`;
  }
}

function webUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}
