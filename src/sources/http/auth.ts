import { failure } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import { cookieLogin } from './cookie-login.ts';
import type { HttpRequest, HttpResponse } from './message.ts';
import { basicHeader, oauth } from './oauth.ts';

export interface Credentials {
  headers?: Record<string, string>;
  params?: Record<string, string>;
  /** On the clock of `performance.now`. */
  expiresAt?: number;
}

/** One way to prove who is asking. */
export interface Login {
  obtain(): Promise<Credentials>;
  /** Whether `obtain` gives other credentials when it is asked again. */
  renews?: boolean;
  sendsPassword?: boolean;
  /** Sees each answer to a request that carried the credentials. */
  observe?(response: HttpResponse, credentials: Credentials): void;
  end?(credentials: Credentials): Promise<void>;
}

/** What a login needs of the client. */
export interface Desk {
  context: SourceContext;
  url(path: string): URL;
  /** Adds no credentials, and follows no redirect. */
  send(request: HttpRequest): Promise<HttpResponse>;
  notify(notice: string): void;
}

/** `das source add` leaves these empty in `.env`. A password or a client's secret may really be empty. */
const NEEDED = ['username', 'token', 'key', 'token_url', 'client_id', 'refresh_token', 'UserName', 'CompanyDB'];

export function loginFor(desk: Desk): Login {
  const { auth = {} } = desk.context.settings;
  const fields = Object.entries(auth.type === 'cookie' ? auth.body : auth);
  const empty = fields.flatMap(([field, value]) => (value === '' && NEEDED.includes(field) ? field : []));
  const fixed = (credentials: Credentials): Login => ({ obtain: async () => credentials });
  if (empty.length > 0) {
    const message = `${empty.join(' and ')} under auth ${empty.length > 1 ? 'are' : 'is'} empty`;
    const help = "set the source's variables in .env or in the environment";
    return { obtain: () => Promise.reject(failure('missingVariable', message, { help })) };
  }
  switch (auth.type) {
    case 'basic':
      return { ...fixed({ headers: basicHeader(desk, auth.username, auth.password) }), sendsPassword: true };
    case 'bearer':
      return fixed({ headers: { authorization: `Bearer ${auth.token}` } });
    case 'api_key':
      return fixed(
        auth.in === 'query'
          ? { params: { [auth.name]: auth.key } }
          : { headers: { [auth.name.toLowerCase()]: auth.key } },
      );
    case 'oauth2':
    case 'oauth2_refresh':
      return oauth(desk, auth);
    case 'cookie':
      return cookieLogin(desk, auth);
    default:
      return fixed({});
  }
}
