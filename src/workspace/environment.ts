import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { failure } from '../model/problem.ts';
import { readText, withLineFeeds } from './text-file.ts';

export type Environment = Record<string, string | undefined>;

/**
 * Values are taken as typed: `$` is never expanded, and `#` starts a comment only after a space. dotenv and Node's own
 * parser both cut the password `p#ss` down to `p`.
 */
const ENTRY =
  /[ \t]*(?:#.*|(?:export[ \t]+)?([\p{L}_][\p{L}\p{M}\p{N}_.-]*)[ \t]*=(?:[ \t]*(["'`])(.*?|(?:(?!\2)[\s\S])*)\2[ \t]*(?:#.*)?|(?![ \t]*["'`])(.*?)(?:[ \t]+#.*)?))?(?:\n|$)/uy;

function readDotEnv(root: string, name: string): Environment {
  const text = withLineFeeds(readText(root, join(root, name)) ?? '');
  const values = new Map<string, string>();
  for (let offset = 0; offset < text.length; offset = ENTRY.lastIndex) {
    ENTRY.lastIndex = offset;
    const entry = ENTRY.exec(text);
    if (!entry) {
      throw failure('badSyntax', 'this line is not NAME=value, or has a quote that is never closed', {
        place: `${name}:${text.slice(0, offset).split('\n').length}`,
      });
    }
    const [, variable, , quoted, bare = ''] = entry;
    if (variable) values.set(variable, quoted ?? bare.trim());
  }
  return Object.fromEntries(values);
}

export function readEnvironment(root: string, real: Environment): Environment {
  return { ...readDotEnv(root, '.env'), ...real };
}

/** Adds variables to `.env`, and their bare names to `.env.example`. A later line overrides an earlier one. */
export function declareVariables(root: string, heading: string, values: Record<string, string>): void {
  for (const name of ['.env', '.env.example']) {
    const path = join(root, name);
    const present = readDotEnv(root, name);
    const lines = Object.entries(values)
      .map(([variable, value]) => [variable, name === '.env' ? value : ''] as const)
      .filter(([variable, value]) => !(variable in present) || (value && present[variable] !== value))
      .map(([variable, value]) => `${variable}=${asEntry(value)}\n`);
    if (lines.length === 0) continue;
    const block = `\n# ${heading}\n${lines.join('')}`;
    const text = readText(root, path);
    // Appending UTF-8 to a file that Windows saved as UTF-16 would garble it.
    if (text !== undefined && readFileSync(path).includes(0)) writeFileSync(path, text + block);
    else appendFileSync(path, block, { mode: name === '.env' ? 0o600 : undefined });
  }
}

/** Gives a variable of `.env` a new value, where it has the old one. False if none has. */
export function replaceInDotEnv(root: string, environment: Environment, old: string, successor: string): boolean {
  const path = join(root, '.env');
  const holders = Object.entries(readDotEnv(root, '.env')).flatMap(([name, value]) => (value === old ? name : []));
  if (holders.length === 0) return false;
  const text = (readText(root, path) ?? '').replace(
    /^([ \t]*(?:export[ \t]+)?([^\s=#]+)[ \t]*=).*/gm,
    (line, start, name) => (holders.includes(name) ? start + asEntry(successor) : line),
  );
  // In place, as the file may be a link or a mount, and not emptied first, so that a full disk cannot take the other secrets.
  writeFileSync(path, text, { flag: 'r+', flush: true });
  truncateSync(path, Buffer.byteLength(text));
  for (const name of holders) environment[name] = successor;
  return true;
}

function asEntry(value: string): string {
  if (/^[\w.@%+:/-]*$/.test(value)) return value;
  const readsBack = (entry: string) => new RegExp(ENTRY).exec(`_=${entry}`)?.[3] === value;
  const quoted = ["'", '"', '`'].map((mark) => mark + value + mark).find(readsBack);
  if (quoted) return quoted;
  throw failure('usage', 'a secret in the URL cannot be written to .env', {
    help: 'leave it out of the URL, and set it in the environment',
  });
}
