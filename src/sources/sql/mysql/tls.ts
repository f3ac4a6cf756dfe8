import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { SslOptions } from 'mysql2';

/** From the weakest to the strictest. */
const MODES = ['disabled', 'preferred', 'required', 'verify_ca', 'verify_identity'] as const;
type Mode = (typeof MODES)[number];

/** PostgreSQL's and MariaDB's words for the same. */
const MODE_SYNONYMS = new Map<string, Mode>([
  ['disable', 'disabled'],
  ['prefer', 'preferred'],
  ['require', 'required'],
  ['trust', 'required'],
  ['verify_full', 'verify_identity'],
]);
const FILES_AND_CIPHERS = ['sslca', 'sslcert', 'sslkey', 'sslkeypassword', 'sslcipher', 'tlsversion'];
const NAME_CHECKS = ['sslverifyidentity', 'sslcheckhostname'];

export const TLS_PARAMETERS = ['ssl', 'sslmode', 'ssldisabled', 'sslverifycert', ...NAME_CHECKS, ...FILES_AND_CIPHERS];

export interface Tls {
  options: SslOptions;
  /** Whether a server that offers no TLS will do. */
  isOptional: boolean;
}

function switchOf(parameters: Map<string, string>, key: string): boolean | undefined {
  const value = parameters.get(key);
  if (value === undefined) return undefined;
  if (!/^(true|yes|on|1|false|no|off|0)$/i.test(value)) throw new Error(`a TLS switch is true or false, not ${value}`);
  return /^(true|yes|on|1)$/i.test(value);
}

/** Any word of TLS makes it required, and an authority makes the checks strict, unless the URL says otherwise. */
function modeOf(parameters: Map<string, string>): Mode {
  const is = (key: string) => switchOf(parameters, key);
  const checksName = NAME_CHECKS.map(is);
  const demands: [boolean | undefined, Mode][] = [
    [checksName.includes(true), 'verify_identity'],
    [is('sslverifycert') || parameters.has('sslca'), 'verify_ca'],
    [is('ssl') || FILES_AND_CIPHERS.some((key) => parameters.has(key)), 'required'],
  ];
  const [, least] = demands.find(([isDemanded]) => isDemanded) ?? [];
  const word = is('ssldisabled') || is('ssl') === false ? 'disabled' : undefined;
  const written = parameters.get('sslmode')?.toLowerCase().replace('-', '_') ?? word;
  if (written === undefined) {
    if (least === 'verify_ca' && !checksName.includes(false)) return 'verify_identity';
    return least ?? 'preferred';
  }
  const mode = MODE_SYNONYMS.get(written) ?? MODES.find((known) => known === written);
  if (!mode) throw new Error(`ssl_mode is ${written}, and must be one of ${MODES.join(', ')}`);
  if (mode === 'disabled' ? least : word) throw new Error('it both asks for TLS and turns it off');
  return least && MODES.indexOf(least) > MODES.indexOf(mode) ? least : mode;
}

export function tlsOf(parameters: Map<string, string>, root: string): Tls | undefined {
  const mode = modeOf(parameters);
  if (mode === 'disabled') return undefined;
  const file = (key: string) => {
    const path = parameters.get(key);
    return path === undefined ? undefined : readFileSync(resolve(root, path));
  };
  const ca = file('sslca');
  // Anyone can get a certificate for some name from a public authority.
  if (mode === 'verify_ca' && !ca) throw new Error('checking a certificate and not its name needs ssl_ca');
  const versions = parameters.get('tlsversion')?.split(',').sort();
  const options = {
    ca,
    cert: file('sslcert'),
    key: file('sslkey'),
    passphrase: parameters.get('sslkeypassword'),
    ciphers: parameters.get('sslcipher'),
    minVersion: versions?.[0],
    maxVersion: versions?.at(-1),
    rejectUnauthorized: mode.startsWith('verify'),
    verifyIdentity: mode === 'verify_identity',
  };
  return { options, isOptional: mode === 'preferred' };
}
