import type { Auth, AuthKind, HttpSettings } from '../model/http-settings.ts';
import { failure } from '../model/problem.ts';
import { hasLiteralSecret, type Login } from './secrets.ts';
import { withoutReferences } from './variables.ts';

export interface ServiceOptions {
  auth?: AuthKind;
  keyName?: string;
  keyIn?: 'header' | 'query';
  tokenUrl?: string;
  scope?: string;
}

/** Declares one of the source's variables, and gives the reference to it. */
export type Refer = (suffix: string, value?: string) => string;

const METADATA = /\/(\$|%24)metadata$/i;
const SPEC_FILE =
  /\/(v\d\/api-docs(\/[^/]+)?|swagger\/[^/]+\/swagger\.json|api-docs|[^/]*(openapi|swagger)[^/]*\.json|[^/]+\.ya?ml|openapi)$/i;

export function isService(type: string): type is 'odata' | 'openapi' {
  return type === 'odata' || type === 'openapi';
}

/** The settings of a new OData or REST source. A login or key in its URL moves under `auth`. */
export function newService(
  type: 'odata' | 'openapi',
  login: Login,
  options: ServiceOptions,
  refer: Refer,
): HttpSettings & { endpoint: string } {
  const [, address = '', search = ''] = /^([^?#]*)\??([^#]*)/s.exec(login.url) ?? [];
  if (!/^(https?:\/\/[^/]|\{\{)/i.test(address)) {
    throw failure('usage', `a source of type ${type} needs an http:// or https:// URL`);
  }
  const bare = address.replace(/\/+$/, '');
  const namesSpec = type === 'openapi' && SPEC_FILE.test(bare.replace(/^\w+:\/\//, ''));
  // A REST address may itself list the records, and then its closing slash can matter.
  const endpoint = type === 'odata' ? bare.replace(METADATA, '') : namesSpec ? bare.replace(SPEC_FILE, '') : address;
  const spec =
    type === 'odata'
      ? { kind: type, metadata_url: `${endpoint}/$metadata` }
      : { kind: type, swagger_url: namesSpec ? address + (search && `?${search}`) : `${bare}/swagger.json` };

  const secrets = [...login.parameters];
  const keyName = options.keyName ?? secrets[0]?.[0];
  const kind = options.auth ?? (login.username !== undefined ? 'basic' : secrets.length ? 'api_key' : 'none');
  const typedKey = kind === 'api_key' ? secrets.find(([name]) => name === keyName) : undefined;
  if ((options.keyName || options.keyIn) && kind !== 'api_key')
    throw failure('usage', '--key-name and --key-in go with --auth api_key');
  const auth = newAuth(kind, login, { ...options, keyName }, typedKey?.[1], refer);

  const query = new URLSearchParams(search);
  const isOfService = (name: string) =>
    namesSpec ? name.startsWith('sap-') : type !== 'odata' || !name.startsWith('$');
  const params = [
    ...[...new Set(query.keys())].filter(isOfService).map((name) => {
      const values = query.getAll(name);
      return [name, values.length > 1 ? values : values[0]];
    }),
    ...secrets.filter((pair) => pair !== typedKey).map(([name, value]) => [name, refer(name, value)]),
  ];
  if (withoutReferences(login.url) !== login.url && search) return { endpoint: `${endpoint}?${search}`, spec, auth };
  return { endpoint, spec, auth, params: params.length ? Object.fromEntries(params) : undefined };
}

function newAuth(type: AuthKind, login: Login, options: ServiceOptions, key: string | undefined, refer: Refer): Auth {
  const { keyName, keyIn, tokenUrl, scope } = options;
  const refuse = (isWrong: unknown, message: string) => {
    if (isWrong) throw failure('usage', message);
  };
  refuse(
    login.username !== undefined && !['basic', 'cookie'].includes(type),
    `--auth ${type} takes no login in the URL`,
  );
  refuse(
    (tokenUrl || scope) && !type.startsWith('oauth2'),
    '--token-url and --scope go with --auth oauth2 or oauth2_refresh',
  );
  refuse(tokenUrl && hasLiteralSecret(tokenUrl), '--token-url holds a secret; leave that out, and set it in .env');
  const user = () => ({ username: refer('username', login.username), password: refer('password', login.password) });
  const client = () => ({
    token_url: tokenUrl ?? refer('oauth_url'),
    client_id: refer('client_id'),
    client_secret: refer('client_secret'),
    scope,
  });
  switch (type) {
    case 'none':
      return { type };
    case 'basic':
      return { type, ...user() };
    case 'bearer':
      return { type, token: refer('token') };
    case 'api_key': {
      const place = keyIn ?? (key === undefined ? 'header' : 'query');
      return {
        type,
        in: place,
        name: keyName ?? (place === 'query' ? 'api_key' : 'X-API-Key'),
        key: refer('api_key', key),
      };
    }
    case 'oauth2':
      return { type, ...client() };
    case 'oauth2_refresh':
      return { type, ...client(), refresh_token: refer('refresh_token') };
    case 'cookie': {
      // As SAP Business One wants it. Another service's fields are a small edit away.
      const { username, password } = user();
      const body = { CompanyDB: refer('company_db'), UserName: username, Password: password };
      return { type, login_url: 'Login', logout_url: 'Logout', body };
    }
  }
}
