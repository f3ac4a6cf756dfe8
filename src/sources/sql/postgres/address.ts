import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import pg from 'pg';
import { messageOf } from '../../../model/problem.ts';
import type { ServerContext } from '../../../model/source.ts';
import { badEndpoint, CONNECT_TIMEOUT_SECONDS } from '../endpoint.ts';

/** Whether each try is encrypted, as in psql. The driver knows no second try, and reads these modes in its own way. */
const SSL_MODES = new Map([
  ['disable', [false]],
  ['allow', [false, true]],
  ['prefer', [true, false]],
  ['require', [true]],
  ['verify-ca', [true]],
  ['verify-full', [true]],
]);
/** The driver's own `ssl=` and `sslmode=` values. */
const MODE_SYNONYMS = new Map([
  ['true', 'verify-full'],
  ['1', 'verify-full'],
  ['false', 'disable'],
  ['0', 'disable'],
  ['no-verify', 'require'],
]);
const TLS_PARAMETER = /^ssl(mode|rootcert|cert|key|password)?$/;

export interface Address {
  origin: string;
  /** The ways to connect, in the order in which to try them. */
  tries: pg.ClientConfig[];
}

/** Reads the endpoint as psql and SQLAlchemy do, since that is where users copy their URLs from. */
export function addressOf(context: ServerContext): Address {
  const { settings, root } = context;
  // The driver looks only at $USER, which cron and containers do not set.
  pg.defaults.user ||= systemUser();
  try {
    const url = settings.endpoint.replace(/^[^:]+/, 'postgres').replace('://:@', '://');
    const [, location = '', query] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
    const parameters = new URLSearchParams(query);
    const setting = (key: string) => parameters.get(key) || process.env[`PG${key.toUpperCase()}`] || undefined;
    const others = new URLSearchParams([...parameters].filter(([key]) => !TLS_PARAMETER.test(key)));
    const config = {
      // On meeting a space or a stray %, the driver would escape the whole URL, and so the password twice.
      connectionString: `${location.replace(/ |%(?![\da-f]{2})/gi, encodeURIComponent)}?${others}`,
      connectionTimeoutMillis: 1000 * (Number(setting('connect_timeout')) || CONNECT_TIMEOUT_SECONDS),
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      fallback_application_name: 'das',
    };
    const { host, port, database } = new pg.Client({ ...config, ssl: true });

    const asked = parameters.get('sslmode') || parameters.get('ssl') || setting('sslmode');
    const implied = setting('sslrootcert') === 'system' ? 'verify-full' : 'prefer';
    const mode = asked === undefined ? implied : (MODE_SYNONYMS.get(asked) ?? asked);
    const encrypted = SSL_MODES.get(mode);
    if (!encrypted) throw new Error(`sslmode is ${mode}, and must be one of ${[...SSL_MODES.keys()].join(', ')}`);
    const isSocket = host.startsWith('/');
    return {
      origin: `postgres://${isSocket ? host : host.toLowerCase()}:${port}/${database}`,
      tries: (isSocket ? [false] : encrypted).map((tls) => ({
        ...config,
        ssl: tls && tlsOptions(mode, setting, root),
      })),
    };
  } catch (error) {
    throw badEndpoint(
      context,
      messageOf(error),
      'postgres://host:5432/database?sslmode=require, with the login in .env',
    );
  }
}

function tlsOptions(mode: string, setting: (key: string) => string | undefined, root: string): ConnectionOptions {
  const file = (key: string) => {
    const path = setting(key);
    return path === undefined || path === 'system' ? undefined : readFileSync(resolve(root, path));
  };
  const ca = file('sslrootcert');
  // Anyone can get a certificate for some name from a public authority.
  if (mode === 'verify-ca' && !ca) throw new Error('sslmode=verify-ca needs sslrootcert');
  const own = { ca, cert: file('sslcert'), key: file('sslkey'), passphrase: setting('sslpassword') };
  return mode === 'verify-full'
    ? { ...own, rejectUnauthorized: true }
    : { ...own, rejectUnauthorized: ca !== undefined, checkServerIdentity: () => undefined };
}

function systemUser(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}
