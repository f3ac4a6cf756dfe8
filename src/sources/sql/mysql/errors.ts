import { systemCode } from '../../../model/problem.ts';
import { type Errors, GRANT, OWN_SQL } from '../advice.ts';

/** Too many connections: to the server, for any one user, or for this user. */
const FULL = '1040|1203|1226';
/** A shutdown, a lock timeout, a deadlock, a killed query, a rebuilt table, a killed connection or session, an idle one. */
const PASSING = '1053|1205|1213|1317|1412|1927|3169|4031';

export const errors: Errors = {
  // By number, since MariaDB and the driver give some numbers different names.
  codeOf: (error) => (error instanceof Error && 'errno' in error && error.errno) || systemCode(error),
  transient: new RegExp(`^(${FULL}|${PASSING}|PROTOCOL_CONNECTION_LOST):`),
  full: new RegExp(`^(${FULL}):`),
  badLogin: /^(1045|1698):/,
  help: {
    reading: [
      [/^(1142|1143):/, GRANT],
      [/^(1356|1449):/, 'repair the view, or set status: retired in its contract'],
      [/^1792:/, 'das only reads: take what writes or locks out of the query or filter'],
      [/^(1969|3024):/, "raise the user's limit on a statement's time, or set smaller das.slices"],
      [/^(1054|1060|1064|1146|1305):/, OWN_SQL],
    ],
    connecting: [
      [/^(1044|1049):/, "check the database's name in the endpoint, and the user's grants"],
      [/certificate|secure|\bSSL\b|\bTLS\b/i, "check ssl_mode and ssl_ca in the source's endpoint"],
    ],
  },
};
