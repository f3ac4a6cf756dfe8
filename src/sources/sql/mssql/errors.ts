import { systemCode } from '../../../model/problem.ts';
import { type Errors, GRANT, type Help, OWN_SQL } from '../advice.ts';

export const numberOf = (error: unknown) =>
  error instanceof Error && 'number' in error ? Number(error.number) : undefined;

/** A killed session, a moved page, a failover, a deadlock, a lock timeout, DDL under a snapshot, a shutdown; Azure. */
const PASSING = '596|601|976|983|1205|1222|3958|3961|6005|10928|10929|40197|40501|40613|4991[89]|49920';

const BROWSER = "start SQL Server Browser (UDP 1434), or put the instance's port in the endpoint";

const HELP: Help = [
  [/^EENCRYPT/, 'Encrypt in the endpoint must suit the server: no allows a server without TLS, and yes demands TLS'],
  [
    /^ESOCKET.*certificate/,
    "name the server's authority in ServerCertificate, or add TrustServerCertificate=yes to skip the check",
  ],
  [/^EINSTLOOKUP/, BROWSER],
  [/Cannot open database/, "check the database's name in the endpoint, and that the login has a user in it"],
  [/^(229|230|916):/, GRANT],
  [/^(156|1033|8155|8156):/, 'a query is read as a subquery: it has no WITH or ORDER BY, and names each column once'],
  [/^(102|105|207|208|241|245|4104|4145|4413):/, OWN_SQL],
  [/^(1205|1222):/, 'writers kept the table locked; with ALLOW_SNAPSHOT_ISOLATION on, das waits for none'],
];

export const errors: Errors = {
  // For a login, the driver keeps no number, only whether it is one of Azure's passing faults.
  codeOf: (error) =>
    error instanceof Error && 'isTransient' in error && error.isTransient
      ? 'BUSY'
      : (numberOf(error) ?? systemCode(error)),
  transient: new RegExp(
    `^(${PASSING}|ETIMEOUT|ECLOSE|EINVALIDSTATE):|^BUSY: (?!Cannot open)|^ESOCKET: (?!.*(certificate|SSL routines|ENOTFOUND))`,
  ),
  badLogin: /^ELOGIN/,
  help: HELP,
};

/** Where no Browser runs, asking it for an instance's port only times out. */
export const instanceErrors: Errors = {
  ...errors,
  help: [[/^(ETIMEDOUT: no answer|ETIMEOUT: Failed to connect)/, BROWSER], ...HELP],
};
