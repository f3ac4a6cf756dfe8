import type { ConnectionAttributes } from 'oracledb';
import type { SourceContext } from '../../../model/source.ts';
import { Endpoint, serverOf } from '../endpoint.ts';

const DEFAULT_PORT = 1521;
/** They tell other drivers how to hand over values, and cannot change what das reads. */
const IRRELEVANT = ['encoding', 'nencoding', 'events', 'threaded'];

export interface Address {
  origin: string;
  attributes: ConnectionAttributes;
  seconds: number;
  schema?: string;
  /** TLS is asked for, and an alias or a descriptor decides whether it is used. */
  mustConfirmTls: boolean;
}

export function addressOf(context: SourceContext): Address {
  return Endpoint.read(context, 'oracle://host:1521/?service_name=NAME', (endpoint) => {
    endpoint.text(...IRRELEVANT);
    const tls = {
      walletLocation: endpoint.place('wallet_location'),
      walletPassword: endpoint.text('wallet_password'),
      sslServerCertDN: endpoint.text('ssl_server_cert_dn'),
      sslServerDNMatch: endpoint.switch('ssl_server_dn_match'),
    };
    const asksForTls = endpoint.flavour === 'tcps' || Object.values(tls).some((value) => value !== undefined);
    const protocol = endpoint.text('protocol')?.toLowerCase() ?? (asksForTls ? 'tcps' : 'tcp');
    if (protocol !== 'tcp' && protocol !== 'tcps') throw new Error(`protocol is ${protocol}, and must be tcp or tcps`);
    if (asksForTls && protocol === 'tcp') throw new Error('it both asks for TLS and turns it off');
    if (tls.sslServerCertDN && tls.sslServerDNMatch === false)
      throw new Error('ssl_server_cert_dn is not checked without ssl_server_dn_match');

    const { place, descriptor } = destinationOf(endpoint, protocol);
    const seconds = endpoint.connectSeconds(['tcp_connect_timeout']);
    return {
      origin: `oracle://${place}`,
      attributes: {
        ...tls,
        user: endpoint.user,
        password: endpoint.password,
        connectString: descriptor ?? place,
        configDir: endpoint.place('config_dir'),
        connectTimeout: Math.ceil(seconds),
        transportConnectTimeout: Math.ceil(seconds),
        // Minutes of silence before the link is probed.
        expireTime: 1,
        // A cached statement remembers its columns' types.
        stmtCacheSize: 0,
        program: 'das',
      },
      seconds,
      schema: endpoint.schema(),
      mustConfirmTls: !descriptor && protocol === 'tcps',
    };
  });
}

/** As in SQLAlchemy, the path is a SID, and a host with nothing else is an alias in tnsnames.ora. */
function destinationOf(endpoint: Endpoint, protocol: string): { place: string; descriptor?: string } {
  const [dsn, service] = [endpoint.text('dsn'), endpoint.text('service_name')];
  const sid = endpoint.text('sid') ?? (endpoint.path || undefined);
  if ([dsn, service, sid].filter(Boolean).length > 1) throw new Error('it takes one of service_name, a SID and dsn');
  if (dsn) return { place: dsn };
  const { host, port, instance } = serverOf(endpoint.server);
  const name = service ?? sid;
  if (instance) throw new Error('an Oracle host has no \\instance');
  if (name === undefined && port === undefined) return { place: host };
  if (!/^[\w.$#-]+$/.test(name ?? '')) throw new Error('it needs a service_name or a SID, in letters and digits');
  const address = `(PROTOCOL=${protocol})(HOST=${host})(PORT=${port ?? DEFAULT_PORT})`;
  return {
    place: `${host}:${port ?? DEFAULT_PORT}/${name?.toLowerCase()}`,
    descriptor: `(DESCRIPTION=(ADDRESS=${address})(CONNECT_DATA=(${service ? 'SERVICE_NAME' : 'SID'}=${name})))`,
  };
}
