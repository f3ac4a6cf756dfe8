import { listOf, nodeOf, type Spec, textOf } from './document.ts';
import { isPlaceholder } from './words.ts';

const stepsOf = (path: string) => path.split('/').filter(Boolean);
/** Stands in for the host of a server that the spec gives as a bare path. */
const SAME_HOST = 'http://same.invalid';

export interface Placement {
  /** A path of the spec as a path below the endpoint. Undefined where it lies outside. */
  below(path: string): string | undefined;
  /** Whether the spec itself has paths below the endpoint. */
  isCovered: boolean;
  notice?: string;
}

/** `isOwn` says that the endpoint's host served the spec, so that its base path holds there. */
export function placement(spec: Spec, endpoint: string, isOwn: boolean): Placement {
  const home = new URL(URL.canParse(endpoint) ? endpoint : SAME_HOST);
  const start = stepsOf(home.pathname);
  const servers = serversOf(spec);
  const isHome = ({ origin, host }: URL) => origin === SAME_HOST || host === home.host;
  const under = (base: string) => (path: string) => {
    const steps = [...stepsOf(base), ...stepsOf(path)];
    if (!start.every((step, index) => step === steps[index] || isPlaceholder(steps[index] ?? ''))) return undefined;
    const rest = steps.slice(start.length).map((step) => `/${step}`);
    return rest.join('') + (path.endsWith('/') ? '/' : '');
  };

  const ranked = [...servers.filter(isHome), ...(isOwn || start.length > 0 ? servers : [])];
  const paths = Object.keys(nodeOf(spec.root.paths));
  // Where only a placeholder fits the endpoint, as /{tenant}/orders does any, it is no sign.
  const covers = (base: string) => (path: string) =>
    under(base)(path) !== undefined && (start.length === 0 || start[0] === stepsOf(`${base}/${path}`)[0]);
  const base = [...ranked.map(({ pathname }) => pathname), ''].find((prefix) => paths.some(covers(prefix)));
  const [server] = servers;
  const standsFor = server && !base && stepsOf(server.pathname).length > 0;
  return {
    below: base === undefined ? (path) => path : under(base),
    isCovered: base !== undefined,
    notice: standsFor
      ? `the spec's paths are below ${server.pathname}, and the endpoint is taken to stand for that; if it does not, correct it in _source.yml`
      : undefined,
  };
}

function serversOf({ root, isVersion2 }: Spec): URL[] {
  const urls = isVersion2
    ? [`${textOf(root.host) ? `//${root.host}` : ''}${textOf(root.basePath) ?? '/'}`]
    : listOf(root.servers)
        .map(nodeOf)
        .map(({ url, variables }) =>
          String(url).replace(/\{([^{}]*)\}/g, (_, name) => String(nodeOf(nodeOf(variables)[name]).default ?? name)),
        );
  return urls.filter((url) => URL.canParse(url, SAME_HOST)).map((url) => new URL(url, SAME_HOST));
}
