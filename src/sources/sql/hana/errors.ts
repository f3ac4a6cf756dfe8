import { type Errors, GRANT, OWN_SQL } from '../advice.ts';

/** A rollback by the server, a lock timeout, a deadlock, a conflict, a cancelled session, a busy or stopped service. */
const PASSING = '129|131|133|138|139|1038|1890';
/** The driver keeps only the text of a failure to open a socket. */
const UNREACHED = 'EHDBOPENCONN: .*(ECONN|ETIMEDOUT|UNREACH|EAI_AGAIN|No initialization reply|disconnected before)';

export const errors: Errors = {
  transient: new RegExp(`^((${PASSING}|EHDBCLOSE|EHDBTIMEOUT):|${UNREACHED})`),
  badLogin: /^(10|414|416|EHDBAUTH\w*):/,
  help: [
    [/^4321:/, 'add encrypt=true to the endpoint'],
    [
      /^EHDBOPENCONN: .*(certificate|SSL|TLS)/,
      'check encrypt, sslTrustStore and sslHostNameInCertificate in the endpoint',
    ],
    [/^258:/, GRANT],
    [/^362:/, 'check currentSchema in the endpoint'],
    [/^(257|259|260|266|303|339|391):/, OWN_SQL],
    [/^(4|613):/, "raise the user's limit on a statement's memory or time, or set smaller das.slices"],
  ],
};
