import { fingerprint } from '../src/model/fingerprint.ts';
import { snakeCase } from '../src/model/names.ts';

/** A name that had to change ends in a digest of the original, so two stay distinct whatever else is generated. */
export function fitName(name: string, maxBytes: number, legal = name): string {
  if (legal === name && Buffer.byteLength(name) <= maxBytes) return name;
  const digest = `_${fingerprint(name).slice(0, 8)}`;
  const characters = [...legal].slice(0, maxBytes);
  while (Buffer.byteLength(characters.join('') + digest) > maxBytes) characters.pop();
  return characters.join('') + digest;
}

/** A name that serves for a file, a model or a column anywhere: lower-case letters, digits and `_`. */
export function plainName(name: string, maxBytes = 100): string {
  const lower = name.toLowerCase();
  return fitName(lower, maxBytes, lower.replace(/[^\p{L}\p{M}\p{Nd}_]/gu, '_'));
}

export function pascalCase(name: string): string {
  const words = snakeCase(name).replace(/(?:^|_)(.)/gu, (_, first: string) => first.toUpperCase());
  return words.replace(/\P{ID_Continue}/gu, '').replace(/^(?!\p{ID_Start})/u, '_');
}

/** Text that cannot leave a line comment. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim();
}
