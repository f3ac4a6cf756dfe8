import type { SslOptions } from 'mysql2';
import type { Endpoint } from '../endpoint.ts';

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

export interface Tls {
  options: SslOptions;
  /** Whether a server that offers no TLS will do. */
  isOptional: boolean;
}

/** Any word of TLS makes it required, and an authority makes the checks strict, unless the URL says otherwise. */
function modeOf(endpoint: Endpoint, options: SslOptions): Mode {
  const [isOn, isOff, checksCertificate] = ['ssl', 'ssl_disabled', 'ssl_verify_cert'].map((name) =>
    endpoint.switch(name),
  );
  const checksName = ['ssl_verify_identity', 'ssl_check_hostname'].map((name) => endpoint.switch(name));
  const demands: [boolean | undefined, Mode][] = [
    [checksName.includes(true), 'verify_identity'],
    [checksCertificate || options.ca !== undefined, 'verify_ca'],
    [isOn || Object.values(options).some((value) => value !== undefined), 'required'],
  ];
  const [, least] = demands.find(([isDemanded]) => isDemanded) ?? [];
  const word = isOff || isOn === false ? 'disabled' : undefined;
  const written = endpoint.text('ssl_mode')?.toLowerCase().replace('-', '_') ?? word;
  if (written === undefined) {
    if (least === 'verify_ca' && !checksName.includes(false)) return 'verify_identity';
    return least ?? 'preferred';
  }
  const mode = MODE_SYNONYMS.get(written) ?? MODES.find((known) => known === written);
  if (!mode) throw new Error(`ssl_mode is ${written}, and must be one of ${MODES.join(', ')}`);
  if (mode === 'disabled' ? least : word) throw new Error('it both asks for TLS and turns it off');
  return least && MODES.indexOf(least) > MODES.indexOf(mode) ? least : mode;
}

export function tlsOf(endpoint: Endpoint): Tls | undefined {
  const versions = endpoint.text('tls_version')?.split(',').sort();
  const options = {
    ca: endpoint.file('ssl_ca'),
    cert: endpoint.file('ssl_cert'),
    key: endpoint.file('ssl_key'),
    passphrase: endpoint.text('ssl_key_password'),
    ciphers: endpoint.text('ssl_cipher'),
    minVersion: versions?.[0],
    maxVersion: versions?.at(-1),
  };
  const mode = modeOf(endpoint, options);
  if (mode === 'disabled') return undefined;
  // Anyone can get a certificate for some name from a public authority.
  if (mode === 'verify_ca' && !options.ca) throw new Error('checking a certificate and not its name needs ssl_ca');
  const checks = { rejectUnauthorized: mode.startsWith('verify'), verifyIdentity: mode === 'verify_identity' };
  return { options: { ...options, ...checks }, isOptional: mode === 'preferred' };
}
