import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import type { SourceContext } from '../../../model/source.ts';
import { Endpoint, serverOf } from '../endpoint.ts';

/** Of instance 00: its one database, and the system database, which knows where each tenant is. */
const [DATABASE_PORT, SYSTEM_PORT] = [30_015, 30_013];
const CLOUD_PORT = 443;
/** They choose among another driver's workings, and cannot change what das reads. */
const IRRELEVANT = ['sslCryptoProvider', 'autocommit', 'reconnect'];

export interface Address {
  origin: string;
  options: object;
  seconds: number;
  schema?: string;
}

/** Reads the endpoint as sqlalchemy-hana does, with the parameters of SAP's own client. */
export function addressOf(context: SourceContext): Address {
  return Endpoint.read(context, 'hana://host:30015?encrypt=true&currentSchema=NAME', (endpoint) => {
    endpoint.text(...IRRELEVANT);
    const databaseName = endpoint.text('databaseName') ?? (endpoint.path || undefined);
    const { host, instance, port = databaseName ? SYSTEM_PORT : DATABASE_PORT } = serverOf(endpoint.server);
    if (instance) throw new Error('a HANA host has no \\instance; its port tells which one it is');
    return {
      origin: `hana://${host}:${port}/${databaseName?.toUpperCase() ?? ''}`,
      options: {
        ...tlsOf(endpoint, host, port),
        host,
        port,
        databaseName,
        user: endpoint.user,
        password: endpoint.password,
        tcpKeepAliveIdle: 30,
        // A statement must fit in one packet, and a checksum over a wide table is long.
        packetSizeLimit: 2 ** 22,
        'SESSIONVARIABLE:APPLICATION': 'das',
      },
      seconds: endpoint.connectSeconds([], 'milliseconds'),
      schema: endpoint.schema('currentSchema'),
    };
  });
}

/** The driver takes the mere presence of `ca`, `cert` or `key` for a wish to encrypt. */
function tlsOf(endpoint: Endpoint, host: string, port: number): object {
  const [encrypts, checks] = [endpoint.switch('encrypt'), endpoint.switch('sslValidateCertificate')];
  const [ca, own] = [endpoint.file('sslTrustStore'), endpoint.file('sslKeyStore')];
  const name = endpoint.text('sslHostNameInCertificate');
  const passphrase = endpoint.text('sslKeyStorePassword');
  const needsTls = Boolean(checks || ca || own || name || passphrase) || port === CLOUD_PORT;
  if (encrypts === false && needsTls) throw new Error('it both asks for TLS and turns it off');
  if (!(encrypts ?? (needsTls || checks === false))) return {};
  const tls: ConnectionOptions = {
    rejectUnauthorized: checks ?? true,
    ...(ca && { ca }),
    ...(own && { cert: own, key: own, passphrase }),
    ...(isIP(host) && { servername: undefined }),
    ...(name && { checkServerIdentity: (_, shown) => (name === '*' ? undefined : checkServerIdentity(name, shown)) }),
  };
  // Otherwise the driver trusts HANA Cloud's authorities beside the one that is named.
  return { ...tls, useTLS: true, sslHanaCloudCertificates: false };
}
