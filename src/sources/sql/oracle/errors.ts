import { type Errors, GRANT, OWN_SQL } from '../advice.ts';

/** The driver reports a killed or lost session as NJS-500, and a listener with no free handler as NJS-511. */
const LOST = 'NJS-(003|500|501|503|510|511|513|521)';
/** No free session, a deadlock, a start or a stop, DDL under a snapshot, a snapshot too old, a failover. */
const PASSING = 'ORA-(00018|00020|00028|00060|0103[34]|01089|01410|01466|01555|0311[34]|03135|08103|08176|25408)';

export const errors: Errors = {
  transient: new RegExp(`^(${LOST}|${PASSING}):(?!.*ENOTFOUND)`, 's'),
  full: /^ORA-(00018|00020|02391):/,
  badLogin: /^(NJS-101|ORA-(01005|01017|01045|28000|28001)):/,
  help: [
    [/^(NO_TLS|NJS-50[5-8]):/, 'check protocol, wallet_location and ssl_server_cert_dn in the endpoint'],
    [/^NJS-51[89]:/, 'a name after the / is a SID; a service is written /?service_name=NAME'],
    [/^NJS-5(16|17|20):/, 'add a port and service_name to the endpoint, or the folder of tnsnames.ora as config_dir'],
    [/^NJS-100:/, 'the national character set is not AL16UTF16; read such columns in a query, with TO_CHAR'],
    [/^NJS-116:/, "have the user's password set again, so that it gets a verifier of version 11 or later"],
    [/^NJS-138:/, 'das needs Oracle Database 12.1 or later; a newer one can read this one through a database link'],
    [/^NJS-533:/, "the server demands Oracle's native encryption, which das lacks; use protocol=tcps"],
    [/^ORA-01555:/, 'the read outlasted the undo data; raise UNDO_RETENTION, or max_connections'],
    [/^ORA-(00942|01031|41900):/, GRANT],
    [/^ORA-(01456|14551):/, 'das only reads: a query, and the functions that it calls, must change nothing'],
    [/^ORA-(009\d\d|01722|018\d\d|04063):/, OWN_SQL],
  ],
};
