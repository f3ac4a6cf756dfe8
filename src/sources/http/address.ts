import { failure } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import { type Query, withQuery } from './query.ts';

/** Where a service is, and which links lead to it. */
export class Address {
  /** The endpoint, with no query and a closing slash. */
  readonly base: URL;
  /** For every request: those typed in the endpoint, and `params`. */
  readonly params: Record<string, string>;
  readonly #rewrites: [string, string][];

  constructor({ name, settings }: SourceContext) {
    const typed = webUrl(settings.endpoint);
    if (!typed || typed.username || typed.password) {
      throw failure('badSetting', `${name}: the endpoint must be an http:// or https:// URL with no login in it`, {
        help: 'write it like https://host/path in _source.yml, and put a login under auth',
      });
    }
    this.base = new URL(`${typed.origin}${typed.pathname.replace(/\/*$/, '/')}`);
    const params = [...typed.searchParams, ...Object.entries(settings.params ?? {})];
    this.params = Object.fromEntries(params.map(([key, value]) => [key, String(value)]));
    const bare = (start: string) => (webUrl(start)?.href ?? start).replace(/\/$/, '');
    this.#rewrites = Object.entries(settings.rewrite ?? {}).map(([from, to]) => [bare(from), bare(to)]);
  }

  /** A path is below the endpoint, whether or not it starts with a slash. A whole URL stands for itself. */
  url(path: string, query: Query = {}): URL {
    const whole =
      webUrl(path) ?? (/^\/?(\?|$)/.test(path) ? undefined : webUrl(this.base.href + path.replace(/^\//, '')));
    return withQuery(whole ?? new URL(this.base.href.slice(0, -1) + path), query);
  }

  /** Where a link that a server wrote leads. Undefined if that is no web address. */
  follow(link: string, from: URL): URL | undefined {
    const href = webUrl(link, from)?.href;
    if (href === undefined) return undefined;
    const rewrite = this.#rewrites.find(
      ([start]) => href.startsWith(start) && /^[/?]?$/.test(href.charAt(start.length)),
    );
    return webUrl(rewrite ? rewrite[1] + href.slice(rewrite[0].length) : href);
  }

  isHome(url: URL): boolean {
    return url.origin === this.base.origin;
  }
}

function webUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}
