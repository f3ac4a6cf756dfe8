import { type DasError, failure } from '../../model/problem.ts';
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

export function loginFor(desk: Desk): Login {
  const { auth = {} } = desk.context.settings;
  const fixed = (field: string, value: string, credentials: () => Credentials): Login => ({
    async obtain() {
      if (value === '') throw emptySetting(desk.context, field);
      return credentials();
    },
  });
  switch (auth.type) {
    case 'basic':
      return {
        ...fixed('username', auth.username, () => ({ headers: basicHeader(desk, auth.username, auth.password) })),
        sendsPassword: true,
      };
    case 'bearer':
      return fixed('token', auth.token, () => ({ headers: { authorization: `Bearer ${auth.token}` } }));
    case 'api_key':
      return fixed('key', auth.key, () =>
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
      return { obtain: async () => ({}) };
  }
}

function emptySetting({ name }: SourceContext, field: string): DasError {
  return failure('missingVariable', `${name}: ${field} under auth is empty`, {
    help: 'set its variable in .env or in the environment',
  });
}
