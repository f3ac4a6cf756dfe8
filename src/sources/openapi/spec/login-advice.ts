import { variablePrefix } from '../../../model/names.ts';
import type { SourceContext } from '../../../model/source.ts';
import { listOf, type Node, nodeOf, type Spec, textOf } from './document.ts';
import type { Listing } from './listing.ts';
import { listed } from './words.ts';

/** An `auth` block of `_source.yml`. Where a setting is `true`, it comes from a variable of its name. */
type Block = Record<string, string | true | undefined>;

const PREFERRED = ['oauth2', 'api_key', 'bearer', 'basic', 'oauth2_refresh'];

/** The steps to the login and the headers that the listings ask for, and that `_source.yml` lacks. */
export function loginAdvice(spec: Spec, listings: Listing[], { name, settings }: SourceContext): string[] {
  const file = `${name}/_source.yml`;
  const headers = [...new Set(listings.flatMap((listing) => listing.headers))];
  const advice = headers.length
    ? [
        `the spec requires headers: add \`headers: { ${headers.map((header) => `${header}: VALUE`).join(', ')} }\` to ${file}`,
      ]
    : [];
  // An empty requirement makes the login optional.
  const demands = listings
    .map(({ operation }) => operation.security)
    .filter((ways) => ways.every((way) => Object.keys(way).length > 0));
  const schemes = nodeOf(spec.root.securityDefinitions ?? nodeOf(spec.root.components).securitySchemes);
  const scopes = new Map<string, unknown[]>();
  for (const [scheme, wanted] of demands.flat().flatMap((way) => Object.entries(way)))
    scopes.set(scheme, [...new Set([...(scopes.get(scheme) ?? []), ...listOf(wanted)])]);
  const [block] = [...scopes]
    .map(([scheme, wanted]) => blockFor(nodeOf(schemes[scheme]), wanted.join(' '), settings.endpoint))
    .filter((known) => known !== undefined)
    .sort((a, b) => PREFERRED.indexOf(String(a.type)) - PREFERRED.indexOf(String(b.type)));
  const isSet =
    (settings.auth?.type ?? 'none') !== 'none' ||
    Object.keys(settings.headers ?? {}).some((header) => /^authorization$/i.test(header) || header === block?.name);
  if (!block || isSet) return advice;

  const variable = (setting: string) => variablePrefix(name) + (setting === 'key' ? 'api_key' : setting).toUpperCase();
  const entries = Object.entries(block).filter(([, value]) => value);
  const spelled = entries.map(
    ([setting, value]) =>
      `${setting}: ${value === true ? `"{{ env_var('${variable(setting)}') }}"` : /^[\w-]+$/.test(String(value)) ? value : JSON.stringify(value)}`,
  );
  const variables = entries.filter(([, value]) => value === true).map(([setting]) => variable(setting));
  return [
    `the spec asks for a login: in ${file}, set \`auth: { ${spelled.join(', ')} }\`, and put ${listed(variables)} in .env`,
    ...advice,
  ];
}

function blockFor(scheme: Node, scope: string, endpoint: string): Block | undefined {
  const kind = String(scheme.type === 'http' ? scheme.scheme : scheme.type).toLowerCase();
  if (kind === 'basic') return { type: 'basic', username: true, password: true };
  if (kind === 'apikey' && scheme.in === 'cookie') return { type: 'api_key', in: 'header', name: 'Cookie', key: true };
  if (kind === 'apikey') return { type: 'api_key', in: textOf(scheme.in), name: textOf(scheme.name), key: true };
  if (!['bearer', 'oauth2', 'openidconnect'].includes(kind)) return undefined;

  const flows = scheme.flow ? { [String(scheme.flow)]: scheme } : nodeOf(scheme.flows);
  const [machine, person] = [
    nodeOf(flows.clientCredentials ?? flows.application),
    nodeOf(flows.authorizationCode ?? flows.accessCode),
  ];
  const url = textOf(machine.tokenUrl ?? person.refreshUrl ?? person.tokenUrl);
  if (!url) return { type: 'bearer', token: true };
  const base = `${endpoint.replace(/\/?(\?.*)?$/, '')}/`;
  const client = {
    token_url: URL.canParse(url, base) ? new URL(url, base).href : url,
    client_id: true,
    client_secret: true,
  } as const;
  return machine.tokenUrl
    ? { type: 'oauth2', ...client, scope }
    : { type: 'oauth2_refresh', ...client, refresh_token: true };
}
