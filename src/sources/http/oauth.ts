import type { Auth } from '../../model/http-settings.ts';
import type { Desk, Login } from './auth.ts';
import { httpFailure, refused } from './errors.ts';
import { type HttpResponse, isSuccess } from './message.ts';

/** A token is renewed when this share of its life has passed. */
const SAFE_LIFE = 0.9;
const HELP = 'check token_url and the client under auth in _source.yml, and their values in .env';

export function basicHeader({ context }: Desk, username: string, password: string): Record<string, string> {
  const encoded = Buffer.from(`${username}:${password}`).toString('base64');
  context.hide?.(encoded);
  return { authorization: `Basic ${encoded}` };
}

export function oauth(desk: Desk, auth: Extract<Auth, { token_url: string }>): Login {
  const { context } = desk;
  const { client_id, client_secret, scope, params } = auth;
  let refreshToken = auth.type === 'oauth2_refresh' ? auth.refresh_token : undefined;

  const ask = (client: object, headers?: Record<string, string>) => {
    const grant_type = auth.type === 'oauth2' ? 'client_credentials' : 'refresh_token';
    const fields = Object.entries({ grant_type, refresh_token: refreshToken, scope, ...params, ...client });
    return desk.send({
      url: desk.url(auth.token_url),
      method: 'POST',
      headers: { accept: 'application/json', 'content-type': 'application/x-www-form-urlencoded', ...headers },
      body: String(new URLSearchParams(fields.flatMap(([name, value]) => (value ? [[name, String(value)]] : [])))),
    });
  };

  const keep = (successor: string) => {
    if (refreshToken === undefined || successor === refreshToken) return;
    if (!context.replaceSecret?.(refreshToken, successor)) {
      desk.notify(
        'the server gave a new refresh token, which das can keep only when the old one comes from .env; if the server has revoked the old one, the next run cannot log in',
      );
    }
    refreshToken = successor;
  };

  return {
    renews: true,
    async obtain() {
      const askedAt = performance.now();
      let response = await ask({ client_id, client_secret });
      // OAuth has two places for the client's secret, and some servers know only one.
      if (client_secret && [400, 401].includes(response.status) && !response.body.includes('invalid_grant')) {
        const again = await ask(
          {},
          basicHeader(desk, encodeURIComponent(client_id), encodeURIComponent(client_secret)),
        );
        if (isSuccess(again)) response = again;
      }
      if (!isSuccess(response)) throw refused(context, response, HELP);
      const { access_token: token, refresh_token: successor, expires_in: life } = fieldsOf(response);
      for (const secret of [token, successor]) if (typeof secret === 'string') context.hide?.(secret);
      if (typeof successor === 'string' && successor) keep(successor);
      if (typeof token !== 'string') throw httpFailure(context, response.url, 'gave no access_token', HELP);
      return {
        headers: { authorization: `Bearer ${token}` },
        expiresAt: Number(life) > 0 ? askedAt + Number(life) * 1000 * SAFE_LIFE : undefined,
      };
    },
  };
}

function fieldsOf({ body }: HttpResponse): Record<string, unknown> {
  try {
    return JSON.parse(body.toString()) ?? {};
  } catch {
    return {};
  }
}
