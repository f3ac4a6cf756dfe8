import { snakeCase } from '../../../model/names.ts';

/** A name without its case and punctuation, so that `page[size]`, `pageSize` and `page_size` are one. */
export const folded = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

export function singular(noun: string): string {
  if (/(ss|us|sis|series)$/.test(noun)) return noun;
  return noun.replace(/(?<=ss|[^aeo]us|x|[cs]h)es$|(?<!ie)s$/, '').replace(/ies$/, 'y');
}

export const listed = (words: string[]) => new Intl.ListFormat('en-GB').format(words);

export const isPlaceholder = (segment: string) => /^\{[^{}]+\}$/.test(segment);

/** The parts of a path, also those of `/users.list` and `/orders:search`, without `.json`, `api` or a version. */
export function segmentsOf(path: string): string[] {
  const segments = path.replace(/\.json$/, '').match(/\{[^{}]*\}|v\d+(\.\d+)+|[^/.:{}()']+/gi) ?? [];
  return segments.filter((segment) => !/^(api|rest|v?[\d.]+((alpha|beta)\d*)?)$/i.test(segment));
}

const LISTING_VERB = /^(list|search|query|filter|find|get|all|index|(find|search|list|get)_(all|by_.*))$/;

/** The words that say what a path lists, in snake_case: `order` and `lines` for `/v1/orders/{id}/lines/search`. */
export function nounsOf(path: string): string[] {
  const segments = segmentsOf(path);
  const nouns = segments.flatMap((segment, index) => {
    if (isPlaceholder(segment)) return [];
    return isPlaceholder(segments[index + 1] ?? '') ? singular(snakeCase(segment)) : snakeCase(segment);
  });
  return nouns.length > 1 && LISTING_VERB.test(nouns.at(-1) ?? '') ? nouns.slice(0, -1) : nouns;
}

const ACTION =
  /(^|_)(create|add|save|update|set|reset|delete|remove|clear|purge|import|cancel|send|run|sync|refresh|revoke|and)(_|$)/;

/** Only its name tells a POST that reads from one that writes. */
export function isSearch(path: string): boolean {
  const last = snakeCase(segmentsOf(path).at(-1) ?? '');
  return /^(search|query|list|find|filter)(_|$)|_(search|query)$/.test(last) && !ACTION.test(last);
}

export function isNamedLikeList(path: string): boolean {
  const nouns = nounsOf(path);
  const noun = nouns.at(-1) ?? '';
  return (singular(noun) !== noun || isSearch(path)) && !ACTION.test(nouns.join('_'));
}
