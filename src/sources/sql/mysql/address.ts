import { userInfo } from 'node:os';
import type { SourceContext } from '../../../model/source.ts';
import { Endpoint, serverOf } from '../endpoint.ts';
import { type Tls, tlsOf } from './tls.ts';

const DEFAULT_PORT = 3306;
/** They tell other drivers how to hand over values, and cannot change what das reads. */
const IRRELEVANT = [
  'charset',
  'collation',
  'use_unicode',
  'binary_prefix',
  'autocommit',
  'local_infile',
  'auth_plugin',
];

export interface Address {
  origin: string;
  server: { host: string; port: number } | { path: string };
  login: { user: string; password: string; database?: string; connectTimeout: number };
  tls?: Tls;
}

export function addressOf(context: SourceContext): Address {
  return Endpoint.read(context, 'mysql://host:3306/database?ssl_mode=required', (endpoint) => {
    endpoint.text(...IRRELEVANT);
    const server = endpoint.server || 'localhost';
    const { host, port = DEFAULT_PORT } = serverOf(server);
    const shownHost = new URL(`mysql://${server}`).hostname.toLowerCase();
    const [path, user, password] = ['unix_socket', 'user', 'password'].map((name) => endpoint.text(name));
    return {
      origin: `mysql://${path ?? `${shownHost}:${port}`}/${endpoint.path}`,
      server: path ? { path } : { host, port },
      login: {
        user: endpoint.user || user || userInfo().username,
        password: endpoint.password || password || '',
        database: endpoint.path || undefined,
        connectTimeout: 1000 * endpoint.connectSeconds([]),
      },
      tls: tlsOf(endpoint),
    };
  });
}
