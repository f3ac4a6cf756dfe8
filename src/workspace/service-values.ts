import type { HttpSettings } from '../model/http-settings.ts';
import { secretsInUrl } from './secrets.ts';
import { defaultsIn, isSecretSetting, withoutReferences } from './variables.ts';
import type { Path, YamlFile } from './yaml-file.ts';

const SCHEME_WORD = /^(bearer|basic|token|api-?key) +/i;

/**
 * Finds the secrets among a service's settings, and those of them that the file spells out.
 * It also gives a number that is sent as text its spelling back, as `sap-client: 010` is not client 10.
 */
export function serviceValues(file: YamlFile, settings: HttpSettings): { secrets: string[]; literals: Path[] } {
  const secrets: string[] = [];
  const literals: Path[] = [];
  const visit = (holder: object, path: Path) => {
    for (const [key, value] of Object.entries(holder)) {
      const here = [...path, Array.isArray(holder) ? Number(key) : key];
      if (typeof value === 'object') {
        visit(value, here);
        continue;
      }
      const typed = file.spelling(here, '');
      if (typeof value === 'number' && typed && typed !== String(value)) Object.assign(holder, { [key]: typed });
      const secretsOf = (text: string) =>
        isSecretSetting(here) ? [text.replace(SCHEME_WORD, '')] : key.endsWith('_url') ? secretsInUrl(text) : [];
      secrets.push(...secretsOf(typeof value === 'number' ? typed : String(value)));
      const plain = defaultsIn(typed).map(([, fallback]) => fallback);
      const isMixed = plain.length > 0 && isSecretSetting(here);
      if (!isMixed) plain.push(withoutReferences(typed, ''));
      if (plain.flatMap(secretsOf).some(Boolean)) literals.push(here);
    }
  };
  for (const section of ['spec', 'auth', 'headers', 'params'] as const) visit(settings[section] ?? {}, [section]);
  return { secrets, literals };
}
