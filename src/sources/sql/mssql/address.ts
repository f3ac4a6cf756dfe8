import { isIP } from 'node:net';
import type { ConnectionConfiguration } from 'tedious';
import type { SourceContext } from '../../../model/source.ts';
import { Endpoint, serverOf } from '../endpoint.ts';

const DEFAULT_PORT = 1433;
const ODBC_PAIR = /\s*([^=;]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}\s*|([^;]*?)\s*)(?:;+|$)/gy;
/** They tell other drivers how to hand over values, and cannot change what das reads. */
const IRRELEVANT = ['autocommit', 'charset', 'LongAsMax', 'MARS_Connection', 'TDS_Version', 'APP', 'WSID'];
/** Unless told, these encrypt where they can and check no certificate. */
const LENIENT_DRIVER = /Driver 1[0-7]|Native Client|FreeTDS|^\{?SQL Server\}?$|^pymssql$/i;

export interface Address {
  origin: string;
  config: ConnectionConfiguration;
  seconds: number;
  /** Whether a server that offers no TLS must be refused. */
  needsTls: boolean;
}

export function addressOf(context: SourceContext): Address {
  return Endpoint.read(context, 'mssql://host:1433/database or mssql://host\\instance/database', (endpoint) => {
    addOdbcString(endpoint);
    endpoint.text(...IRRELEVANT);
    const server = serverOf((endpoint.text('Server') ?? endpoint.server).replace(/^tcp:/i, ''));
    const instance = endpoint.text('instance', 'instanceName') ?? server.instance;
    // As in Microsoft's drivers, a port wins over an instance's name.
    const port = Number(endpoint.text('Port')) || server.port || (instance ? undefined : DEFAULT_PORT);
    const database = endpoint.text('Database') ?? endpoint.path;
    const seconds = endpoint.connectSeconds(['timeout', 'login_timeout', 'Connection Timeout']);
    const intent = endpoint.text('ApplicationIntent') ?? 'ReadWrite';
    if (!/^Read(Only|Write)$/i.test(intent)) throw new Error('ApplicationIntent is ReadOnly or ReadWrite');
    const { needsTls, ...tls } = tlsOf(endpoint, server.host);
    const options = {
      ...tls,
      ...(port ? { port } : { instanceName: instance }),
      database: database || undefined,
      readOnlyIntent: /only/i.test(intent),
      multiSubnetFailover: endpoint.switch('MultiSubnetFailover') ?? false,
      appName: 'das',
      connectTimeout: 1000 * seconds,
      requestTimeout: 0,
      maxRetriesOnTransientErrors: 0,
      // The most that an encrypted connection takes.
      packetSize: 16_383,
    };
    return {
      origin: `mssql://${server.host}${port ? `:${port}` : `\\${instance?.toLowerCase()}`}/${database}`,
      config: { server: server.host, authentication: loginOf(endpoint), options },
      seconds,
      needsTls,
    };
  });
}

function addOdbcString(endpoint: Endpoint): void {
  const text = endpoint.text('odbc_connect')?.trim() ?? '';
  if (text.replace(ODBC_PAIR, '')) throw new Error('odbc_connect is not a list of name=value;');
  for (const [, name = '', braced, plain = ''] of text.matchAll(ODBC_PAIR))
    endpoint.add(name, braced?.replaceAll('}}', '}') ?? plain);
}

function loginOf(endpoint: Endpoint): ConnectionConfiguration['authentication'] {
  const user = endpoint.text('UID') ?? endpoint.user;
  const password = endpoint.text('PWD') ?? endpoint.password;
  const method = endpoint.text('Authentication') ?? 'SqlPassword';
  if (!/^SqlPassword$/i.test(method))
    throw new Error(`das has SQL and domain logins, and not Authentication=${method}`);
  const [, named, userName = user] = /^([^\\]+)\\(.+)$/.exec(user) ?? [];
  const domain = endpoint.text('domain') ?? named;
  if (endpoint.switch('Trusted_Connection') && !domain)
    throw new Error('das cannot borrow the Windows login; give the user as DOMAIN\\name, with its password');
  return domain
    ? { type: 'ntlm', options: { domain, userName, password } }
    : { type: 'default', options: { userName, password } };
}

function tlsOf(endpoint: Endpoint, host: string) {
  const trusts = endpoint.switch('TrustServerCertificate');
  const ca = endpoint.file('ServerCertificate');
  const name = endpoint.text('HostNameInCertificate');
  const asksForCheck = trusts === false || Boolean(ca ?? name);
  const isLenient = LENIENT_DRIVER.test(endpoint.text('driver') ?? endpoint.flavour) && !asksForCheck;
  const mode = endpoint.text('Encrypt')?.toLowerCase() ?? (isLenient ? 'no' : 'yes');
  const needsTls = ['yes', 'true', 'mandatory', 'strict'].includes(mode);
  if (!needsTls && !['no', 'false', 'optional', 'disable'].includes(mode))
    throw new Error(`Encrypt is ${mode}, and must be one of yes, no, strict, disable`);
  if (mode === 'disable' && asksForCheck) throw new Error('it both asks for TLS and turns it off');
  if (trusts && (ca || mode === 'strict')) throw new Error('it both checks the certificate and trusts any');
  const trustServerCertificate = trusts ?? !(needsTls || asksForCheck);
  return {
    needsTls: needsTls || Boolean(ca ?? name),
    encrypt: mode === 'strict' ? mode : mode !== 'disable',
    trustServerCertificate,
    // The driver would send an IP address as the TLS name, which Node warns of.
    serverName: name ?? (trustServerCertificate && isIP(host) ? 'sqlserver' : undefined),
    cryptoCredentialsDetails: { ca },
  };
}
