import { isSlipOf } from '../model/names.ts';
import { type Problem, problem } from '../model/problem.ts';
import type { Environment } from './environment.ts';
import type { Path, YamlFile } from './yaml-file.ts';

const REFERENCE = /\{\{\s*env_var\(\s*(["'])(.+?)\1\s*(?:,\s*(["'])(.*?)\3\s*)?\)\s*\}\}/g;
export const SECRET_NAME = /passw|pwd|secret|token|api[_-]?key|credential|(^|[_-])(pass|key|sig)$/i;

/** A `?` starts the query only after a host, and its port and path. Elsewhere it is part of a password. */
const BEFORE_QUERY = /^(.*?@)??([\w.,%-]|:\d+(?=[,/?])|\[[\w:.]+\])*(\/[^?]*)?(?=\?[\w$.-]+=)/s;

/** Whether a key of `_source.yml` holds a secret, whatever its variable is called. */
export function isSecretSetting([section, ...below]: Path): boolean {
  const name = String(below.findLast((step) => typeof step === 'string'));
  if (section === 'headers' && /auth|cookie|session/i.test(name)) return true;
  return ['auth', 'headers', 'params'].includes(String(section)) && SECRET_NAME.test(name) && !name.endsWith('_url');
}

export function reference(variable: string): string {
  return `{{ env_var('${variable}') }}`;
}

/** The same text with each reference blanked out, so that only what was typed there is looked at. */
export function withoutReferences(text: string, filler = '\0'): string {
  return text.replace(REFERENCE, (match) => filler.repeat(match.length));
}

/** Where a URL's `user:password` stands. It runs to the last `@`, as a typed password may hold any character. */
export function loginSpan(url: string): { start: number; end: number } | undefined {
  const [, scheme, rest = ''] = /^([a-z][\w+.-]*:\/\/)(.*)$/is.exec(withoutReferences(url, '0')) ?? [];
  const end = (BEFORE_QUERY.exec(rest)?.[0] ?? rest).lastIndexOf('@');
  const isInPath = /^[^:@]*\//.test(rest);
  if (!scheme || scheme === 'file://' || end < 0 || isInPath) return undefined;
  return { start: scheme.length, end: scheme.length + end };
}

/** Each reference's variable and default. */
export function defaultsIn(text: string): [string, string][] {
  return [...text.matchAll(REFERENCE)].map(([, , variable = '', , fallback = '']) => [variable, fallback]);
}

export interface Substituted {
  value: unknown;
  /** Variables with no value and no default. Only a command that needs the file's values has to fail on them. */
  unset: Problem[];
  unsetAt: Map<Problem, Path>;
  secrets: string[];
}

/** The ones that `das init` writes into das.yaml, each with a default. */
const TEMPLATE_VARIABLES = ['DAS_TARGET_DB', 'DAS_LANDING_URL'];

/** A variable with a value and nearly this name. One that the file uses, or that adds to the name as `DB_2` does, is none. */
function misspelling(file: YamlFile, variable: string, environment: Environment): string | undefined {
  return Object.keys(environment)
    .filter((name) => !name.startsWith(variable) && isSlipOf(name.toUpperCase(), variable.toUpperCase()))
    .find((name) => environment[name] && !file.text.split(/\W/).includes(name));
}

/** Fills in `{{ env_var(...) }}` once, after parsing, so that a value is never read as YAML or as another reference. */
export function substitute(file: YamlFile, environment: Environment): Substituted {
  const unsetAt = new Map<Problem, Path>();
  const secrets: string[] = [];

  const fill = (text: string, path: Path) => {
    if (withoutReferences(text).includes('{{')) {
      file.report(
        path,
        'this is not a reference that das knows',
        "write {{ env_var('NAME') }} or {{ env_var('NAME', 'default') }}",
      );
    }
    const login = loginSpan(text);
    return text.replace(
      REFERENCE,
      (match, _quote, variable: string, _other, fallback: string | undefined, at: number) => {
        const value = environment[variable] || (fallback ?? environment[variable]);
        const twin = environment[variable] === undefined ? misspelling(file, variable, environment) : undefined;
        // The default would quietly put the night's rows into another warehouse or landing zone.
        if (twin && fallback !== undefined && TEMPLATE_VARIABLES.includes(variable))
          file.report(path, `${variable} is not set, but ${twin} is`, 'correct its name in .env or in the environment');
        if (value === undefined) {
          const help = `set it in .env or in the environment${twin ? `, which has ${twin}` : ''}`;
          unsetAt.set(problem('missingVariable', `${variable} is not set`, { place: file.place(path), help }), path);
          return match;
        }
        if (SECRET_NAME.test(variable) || isSecretSetting(path)) secrets.push(value);
        const inLogin = login !== undefined && at >= login.start && at < login.end;
        const inQuery = /:\/\/.*[?&]\w+=$/.test(text.slice(0, at));
        return inLogin || inQuery ? encodeURIComponent(value) : value;
      },
    );
  };

  const walk = (value: unknown, path: Path): unknown => {
    if (typeof value === 'string') return fill(value, path);
    if (Array.isArray(value)) return value.map((item, index) => walk(item, [...path, index]));
    if (value === null || typeof value !== 'object') return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item, [...path, key])]));
  };

  return { value: walk(file.value, []), unset: [...unsetAt.keys()], unsetAt, secrets };
}
