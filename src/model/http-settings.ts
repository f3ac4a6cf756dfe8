type Value = string | number | boolean;
type Values = Record<string, Value>;
/** A list is sent as a repeated parameter. */
export type QueryParameters = Record<string, Value | Value[]>;

interface OAuthClient {
  token_url: string;
  client_id: string;
  client_secret?: string;
  scope?: string;
  /** More fields for the token request, such as `resource` or `audience`. */
  params?: Values;
}

export type Auth =
  | { type?: 'none' }
  | { type: 'basic'; username: string; password: string }
  | { type: 'bearer'; token: string }
  | { type: 'api_key'; in?: 'header' | 'query'; name: string; key: string }
  | ({ type: 'oauth2' } & OAuthClient)
  | ({ type: 'oauth2_refresh'; refresh_token: string } & OAuthClient)
  | { type: 'cookie'; login_url: string; logout_url?: string; body: Values };

export const AUTH_KINDS = ['none', 'basic', 'bearer', 'api_key', 'oauth2', 'oauth2_refresh', 'cookie'] as const;
export type AuthKind = (typeof AUTH_KINDS)[number];

/** What `_source.yml` says of a service that is reached over HTTP. */
export interface HttpSettings {
  spec?: { kind?: string; metadata_url?: string; swagger_url?: string };
  auth?: Auth;
  headers?: Values;
  params?: QueryParameters;
  ca_file?: string;
  /** Seconds that one request may take, with its body. */
  timeout?: number;
  retries?: number;
  requests_per_second?: number;
  max_response_mb?: number;
  /** Rows that an OData request asks for. */
  page_size?: number;
  /** From the start of a link as the server writes it, to the start that reaches the server. */
  rewrite?: Record<string, string>;
}

/** What the workspace does for a source that logs in. */
export interface HttpContext {
  /** `.env`, under the real environment. */
  environment?: Record<string, string | undefined>;
  /** Has `redact` take out one more secret, such as a token that a server gave. */
  hide?(secret: string): void;
  /** Puts a secret's successor in its place in `.env`. False where the secret did not come from there. */
  replaceSecret?(old: string, successor: string): boolean;
}
