import { userInfo } from 'node:os';
import { failure, messageOf } from '../../../model/problem.ts';
import type { SourceContext } from '../../../model/source.ts';
import { TLS_PARAMETERS, type Tls, tlsOf } from './tls.ts';

const DEFAULT_PORT = 3306;
const CONNECT_TIMEOUT_SECONDS = 30;
const PARAMETERS = ['unixsocket', 'connecttimeout', 'user', 'password', ...TLS_PARAMETERS];
/** They tell other drivers how to hand over values, and cannot change what das reads. */
const IRRELEVANT = ['charset', 'collation', 'useunicode', 'binaryprefix', 'autocommit', 'localinfile', 'authplugin'];

export interface Address {
  origin: string;
  server: { host: string; port: number } | { path: string };
  login: { user: string; password: string; database?: string; connectTimeout: number };
  tls?: Tls;
}

/** Drivers spell one parameter as `ssl_mode`, `ssl-mode` and `sslMode`. */
const folded = (name: string) => name.toLowerCase().replace(/[-_]/g, '');

/** Reads the endpoint as SQLAlchemy does, since that is where users copy their URLs from. */
export function addressOf({ name, settings, root, redact }: SourceContext): Address {
  try {
    // With a socket, there may be a login and no host.
    const url = new URL(settings.endpoint.replace(/^[^:]+/, 'mysql').replace(/^(mysql:\/\/[^/]*@)\//, '$1localhost/'));
    const given = [...url.searchParams];
    const [unknown] = given.find(([key]) => ![...PARAMETERS, ...IRRELEVANT].includes(folded(key))) ?? [];
    if (unknown !== undefined) throw new Error(`das does not know the parameter ${unknown}`);
    const parameters = new Map(given.filter(([, value]) => value).map(([key, value]) => [folded(key), value]));

    const path = parameters.get('unixsocket');
    const host = url.hostname.toLowerCase() || 'localhost';
    const port = Number(url.port) || DEFAULT_PORT;
    const database = decodeURIComponent(url.pathname.slice(1));
    return {
      origin: `mysql://${path ?? `${host}:${port}`}/${database}`,
      server: path ? { path } : { host: host.replace(/^\[|\]$/g, ''), port },
      login: {
        user: decodeURIComponent(url.username) || parameters.get('user') || userInfo().username,
        password: decodeURIComponent(url.password) || parameters.get('password') || '',
        database: database || undefined,
        connectTimeout: 1000 * (Number(parameters.get('connecttimeout')) || CONNECT_TIMEOUT_SECONDS),
      },
      tls: tlsOf(parameters, root),
    };
  } catch (error) {
    throw failure('badSetting', `${name}: cannot use the endpoint: ${redact(messageOf(error))}`, {
      help: 'write it like mysql://host:3306/database?ssl_mode=required, with the login in .env',
    });
  }
}
