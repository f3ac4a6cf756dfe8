import { matcher } from '../folder.ts';
import { extensionOf, withoutExtension } from '../formats.ts';

const MONTH =
  '(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])';
/** A date or a number, with the marks inside it. */
const STAMP = new RegExp(`((?:\\d+|${MONTH})(?:(?:[-_. /T]|[-_ ]?[QW])?(?:\\d+|${MONTH}))*)`, 'i');
const YEAR_FIRST = /^(19|20)\d\d($|\D+\d|0[1-9]|1[0-2])[\d\W_TQW]*$/i;

/** Text and stamps by turns, so that the stamps have the odd places. */
const piecesOf = (file: string) => withoutExtension(file).split(STAMP);
const textOf = (file: string) => piecesOf(file).filter((_, place) => place % 2 === 0);

/** The same for names that differ only by dates, numbers and extension. */
export function familyOf(file: string): string {
  return textOf(file).join('\0').toLowerCase();
}

export interface SeriesName {
  /** `prices`, for `prices_2026-01.csv` and its like. Empty where the names are only dates. */
  stem: string;
  /** What the order of the names says: that of dates, that of numbers, or nothing, as with `31-01-2026`. */
  order: 'dates' | 'numbers' | undefined;
  glob: string;
  /** The glob lists the files, since any other would take in files that do not belong. */
  isClosed: boolean;
}

/** Names the files of one family, with a glob that matches them and none of the `others`. */
export function nameSeries(files: string[], others: string[]): SeriesName {
  const all = files.map(piecesOf);
  const places = (all[0] ?? []).map((first, place) => {
    const values = [...new Set(all.map((pieces) => pieces[place] ?? ''))];
    const isStamp = place % 2 === 1;
    const varies = isStamp && values.length > 1;
    // Next year's files belong as well.
    return { first, values, varies, isOpen: varies || (isStamp && /(19|20)\d\d/.test(first)) };
  });
  const [varying, another] = places.filter(({ varies }) => varies);
  const spelled = (pattern: RegExp) => !another && varying?.values.every((value) => pattern.test(value));

  const globOf = (wildcard: (values: string[]) => string) =>
    places.map(({ first, values, isOpen }) => (isOpen ? wildcard(values) : literal(first))).join('') +
    either(files.map(extensionOf));
  const fits = (glob: string) => files.every(matcher(glob)) && !others.some(matcher(glob));
  const open = [globOf(wildcardFor), globOf(([first = '']) => first.replace(/\d/g, '[0-9]'))].find(fits);
  const stem = places.map(({ first, isOpen }) => (isOpen ? '\0' : first)).join('');
  return {
    stem: stem.replace(/[-_. (]*\0[-_. )\0]*/g, '_').replace(/^[_/]+|[_/]+$/g, ''),
    order: spelled(YEAR_FIRST) ? 'dates' : spelled(/^\d{1,5}$/) ? 'numbers' : undefined,
    glob: open ?? [globOf(either)].find(fits) ?? either(files),
    isClosed: open === undefined,
  };
}

/** A date keeps its width, and so `prices_2026-01 - Copy.csv` stays out. */
function wildcardFor(stamps: string[]): string {
  const [mask = '', other] = new Set(stamps.map((stamp) => stamp.replace(/\d/g, '?')));
  if (other === undefined && mask.length >= 4 && !/(?<![?qw])\?(?!\?)|[a-pr-su-vx-z]/i.test(mask)) return mask;
  return mask.replace(/[^/]+/g, stamps.every((stamp) => /^\d/.test(stamp)) ? '[0-9]*' : '*');
}

function literal(text: string): string {
  return text.replace(/[*[\]{}\\]/g, '?');
}

function either(texts: string[]): string {
  const choices = [...new Set(texts)].map((text) => literal(text).replaceAll(',', '?'));
  return choices.length > 1 ? `{${choices}}` : (choices[0] ?? '');
}
