import type { HttpSettings } from '../model/http-settings.ts';
import { LONG_KEY, secretsInUrl } from './secrets.ts';
import { defaultsIn, isSecretSetting, withoutReferences } from './variables.ts';
import type { Path, YamlFile } from './yaml-file.ts';

const SCHEME_WORD = /^(bearer|basic|token|api-?key) +/i;

function* scalarsIn(
  holder: object,
  path: Path,
): Generator<{ holder: object; key: string; value: unknown; path: Path }> {
  for (const [key, value] of Object.entries(holder)) {
    const here = [...path, Array.isArray(holder) ? Number(key) : key];
    if (typeof value === 'object') yield* scalarsIn(value, here);
    else yield { holder, key, value, path: here };
  }
}

/** Gives each number among values that are sent as text its spelling back, as `sap-client: 010` is not client 10. */
export function keepSpellings(file: YamlFile, start: Path, values: object = {}): void {
  for (const { holder, key, value, path } of scalarsIn(values, start)) {
    const typed = file.spelling(path, value);
    if (typeof value === 'number' && typed !== String(value)) Object.assign(holder, { [key]: typed });
  }
}

/** Finds the secrets among a service's settings, and those of them that the file spells out. */
export function serviceValues(file: YamlFile, settings: HttpSettings): { secrets: string[]; literals: Path[] } {
  const secrets: string[] = [];
  const literals: Path[] = [];
  for (const section of ['spec', 'auth', 'headers', 'params'] as const) {
    keepSpellings(file, [section], settings[section]);
    for (const { key, value, path } of scalarsIn(settings[section] ?? {}, [section])) {
      const isSecret = isSecretSetting(path) || (section === 'params' && LONG_KEY.test(`${key}=${value}`));
      const secretsOf = (text: string) =>
        isSecret ? [text.replace(SCHEME_WORD, '')] : key.endsWith('_url') ? secretsInUrl(text) : [];
      secrets.push(...secretsOf(String(value)));
      const typed = file.spelling(path, '');
      const defaults = defaultsIn(typed).map(([, fallback]) => fallback);
      // The words around a reference, as in `Token token={{ … }}`, are no secret.
      const plain = isSecret && defaults.length > 0 ? defaults : [...defaults, withoutReferences(typed, '')];
      if (plain.flatMap(secretsOf).some(Boolean)) literals.push(path);
    }
  }
  return { secrets, literals };
}
