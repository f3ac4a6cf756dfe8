import { distance } from 'fastest-levenshtein';

export const META_COLUMNS = ['_row_hash', '_load_id', '_seq', '_slice', '_extracted_at', '_valid_from', '_deleted'];
export const RESERVED_COLUMNS = [...META_COLUMNS, '_valid_to'];
export const VIEW_SUFFIXES = ['__current', '__history'] as const;

/** Letters of every script are kept. The result never starts with `_` nor holds `__`, so it cannot be a reserved name. */
export function snakeCase(name: string): string {
  return name
    .normalize('NFC')
    .replace(/([\p{Ll}\p{N}])(\p{Lu})/gu, '$1_$2')
    .replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1_$2')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');
}

const SECRET_FIELD =
  /(^|_)(password|passwd|pwd|pw(?=_?hash)|passphrase|secret|token|api_?key|private_key)(_?(hash|salt|digest|key|value|encrypted))?(_?\d+)?$/;

export function isNamedLikeSecret(field: string): boolean {
  return SECRET_FIELD.test(snakeCase(field));
}

/** One distinct snake_case name for each input. A name that is already snake_case keeps it. */
export function uniqueNames(names: readonly string[], fallback: string, inUse: Iterable<string> = []): string[] {
  const taken = new Set(inUse);
  const claim = (name: string) => (taken.has(name) ? undefined : taken.add(name) && name);
  const kept = names.map((name) => (name && snakeCase(name) === name ? claim(name) : undefined));
  return names.map((name, index) => {
    const base = snakeCase(name) || fallback;
    let unique = kept[index] ?? claim(base);
    for (let suffix = 2; unique === undefined; suffix++) unique = claim(`${base}_${suffix}`);
    return unique;
  });
}

export function schemaName(prefix: string | undefined, source: string): string {
  return (prefix ? `${prefix}_${source}` : source).replaceAll('-', '_').toLowerCase();
}

export function variablePrefix(source: string): string {
  return `${source.replaceAll('-', '_').toUpperCase()}__`;
}

/** Orders `9` before `10`. It decides which file wins, so it must not depend on the machine's locale. */
export function naturalOrder(left: string, right: string): number {
  const sortable = (name: string) => name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(40, '0'));
  return textOrder(sortable(left), sortable(right)) || textOrder(left, right);
}

function textOrder(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

/** The known name that `name` is most likely a slip for. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const [best] = known
    .map((candidate) => ({ candidate, edits: distance(name.toLowerCase(), candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, name.length / 2.5) ? best.candidate : undefined;
}

/** Stricter than `nearest`: `pin` is no slip of `min`, and `pasword` is one of `password`. */
export function isSlipOf(typed: string, name: string): boolean {
  const edits = distance(typed, name);
  const letters = (text: string) => [...text].sort().join('');
  if (edits === 2 && letters(typed) === letters(name)) return true;
  return edits <= Math.min(2, Math.floor(Math.max(typed.length, name.length) / 4));
}

export function didYouMean(name: string, known: readonly string[]): string {
  const match = nearest(name, known);
  return match ? `did you mean ${match}?` : `known: ${abridged(known, 15) || 'none'}`;
}

export function abridged(items: readonly string[], most = 8): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}
