import type { Auth } from '../../model/http-settings.ts';
import type { Credentials, Desk, Login } from './auth.ts';
import { httpFailure, refused } from './errors.ts';
import type { HttpResponse } from './message.ts';

/** A shorter cookie, such as a load balancer's `.node1`, is no secret, and masking it would garble messages. */
const SECRET_LENGTH = 8;
const LOGOUT_MS = 5000;
const HELP = 'check login_url and body under auth in _source.yml, and their values in .env';

/** Posts JSON to a login address and sends back the cookies that it sets, as SAP Business One wants. */
export function cookieLogin(desk: Desk, auth: Extract<Auth, { type: 'cookie' }>): Login {
  const { context } = desk;

  const observe = ({ headers }: HttpResponse, credentials: Credentials) => {
    const held = credentials.headers?.cookie?.split('; ') ?? [];
    const jar = new Map<string, string>();
    for (const cookie of [held, headers['set-cookie'] ?? []].flat()) {
      const [, name, value = ''] = /^\s*([^=;]+)=([^;]*)/.exec(cookie) ?? [];
      if (name) jar.set(name, `${name}=${value}`);
      if (value.length >= SECRET_LENGTH) context.hide?.(value);
    }
    credentials.headers = { cookie: [...jar.values()].join('; ') };
  };

  return {
    renews: true,
    observe,
    async obtain() {
      const response = await desk.send({
        url: desk.url(auth.login_url),
        method: 'POST',
        headers: { accept: 'application/json', 'content-type': 'application/json' },
        body: JSON.stringify(auth.body),
      });
      const credentials: Credentials = {};
      observe(response, credentials);
      if (response.status >= 400) throw refused(context, response, HELP);
      if (!credentials.headers?.cookie) throw httpFailure(context, response.url, 'set no cookie', HELP);
      return credentials;
    },
    async end({ headers }) {
      if (auth.logout_url === undefined) return;
      await desk.send({
        url: desk.url(auth.logout_url),
        method: 'POST',
        headers,
        signal: AbortSignal.timeout(LOGOUT_MS),
      });
    },
  };
}
