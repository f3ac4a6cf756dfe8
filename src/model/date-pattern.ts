/** A date spelling, as DuckDB's `strptime` format and as a regular expression that guards it. */
export interface DatePattern {
  text: string;
  strptime: string;
  /** Valid in both JavaScript and RE2; it has no capturing group. */
  regex: string;
}

const MONTHS = 'January|February|March|April|May|June|July|August|September|October|November|December';

export const OFFSET_FIELD = '(?:Z|[+-](?:0\\d|1[0-5])(?::?[0-5]\\d)?)';

/** strptime alone would read `1.2.24` as the year 24 under `%Y`. */
const FIELDS: Record<string, string> = {
  '%Y': '\\d{4}',
  '%y': '\\d\\d',
  '%m': '\\d\\d?',
  '%d': '\\d\\d?',
  '%b': '[A-Za-z]{3}',
  '%B': `(?:${MONTHS}|${MONTHS.toUpperCase()}|${MONTHS.toLowerCase()})`,
  '%H': '\\d\\d?',
  '%I': '\\d\\d?',
  '%M': '\\d\\d',
  '%S': '\\d\\d',
  '%f': '\\d{1,6}',
  '%p': '[AaPp][Mm]',
  '%z': OFFSET_FIELD,
};

const LETTERS: [RegExp, string][] = [
  [/^(yyyy|YYYY|uuuu)$/, '%Y'],
  [/^(yy|YY)$/, '%y'],
  [/^MMMM$/, '%B'],
  [/^MMM$/, '%b'],
  [/^MM?$/, '%m'],
  [/^(dd?|DD?)$/, '%d'],
  [/^HH?$/, '%H'],
  [/^hh?$/, '%I'],
  [/^mm$/, '%M'],
  [/^ss$/, '%S'],
  [/^S{1,6}$/, '%f'],
  [/^a$/, '%p'],
  [/^(X{1,3}|x{1,3}|Z)$/, '%z'],
  [/^T$/, 'T'],
];

function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Reads `%d.%m.%Y` or `dd.MM.yyyy`. A pattern that would leave part of the value to a default is refused. */
export function parseDatePattern(text: string, needs: 'date' | 'time' = 'date'): DatePattern | undefined {
  const pieces = text.includes('%') ? text.match(/%-?.?|[^%]+/g)?.map(withoutPadFlag) : letterPieces(text);
  if (!pieces || pieces.some((piece) => piece.startsWith('%') && !FIELDS[piece])) return undefined;
  const has = (...fields: string[]) => fields.some((field) => pieces.includes(field));
  const whole =
    needs === 'time' ? has('%H', '%I') && !has('%z', '%Y', '%y', '%d') : has('%Y', '%y') && has('%m', '%b', '%B');
  if (!whole || has('%I') !== has('%p') || (has('%M') && !has('%H', '%I'))) return undefined;
  const fields = pieces.filter((piece) => FIELDS[piece]);
  if (new Set(fields).size < fields.length) return undefined;
  const isNumber = (piece = '') => /^%[YymdHIMS]$/.test(piece);
  const regex = pieces.map((piece, index) => {
    const field = FIELDS[piece] ?? escapeRegex(piece);
    // With nothing between two numbers, only fixed widths tell them apart.
    const packed = isNumber(piece) && (isNumber(pieces[index - 1]) || isNumber(pieces[index + 1]));
    return packed ? field.replace('?', '') : field;
  });
  return { text, strptime: pieces.join(''), regex: regex.join('') };
}

function withoutPadFlag(piece: string): string {
  return piece.replace(/^%-/, '%');
}

function letterPieces(text: string): string[] | undefined {
  return text.match(/'[^']*'|([A-Za-z])\1*|[^A-Za-z']+/g)?.map((piece) => {
    if (piece.startsWith("'")) return piece.slice(1, -1) || "'";
    if (!/^[A-Za-z]/.test(piece)) return piece;
    return LETTERS.find(([letters]) => letters.test(piece))?.[1] ?? '%?';
  });
}

/** A date inside a file's name: `prices_{yyyy-MM-dd}.csv`, `prices_%Y-%m-%d.csv`, or the date pattern alone. */
export interface NamePattern {
  date: DatePattern;
  /** Its one group is the date. */
  regex: string;
}

export function parseNamePattern(text: string): NamePattern | undefined {
  const match = /^(.*)\{(.+)\}(.*)$/.exec(text) ?? /^([^%]*)(%.*%.)(.*)$/.exec(text);
  const [, before = '', pattern = text, after = ''] = match ?? [];
  const date = parseDatePattern(pattern);
  const around = (glob: string) => glob.split('*').map(escapeRegex).join('.*?');
  return date && { date, regex: `${around(before) || '(?:^|\\D)'}(${date.regex})${around(after) || '(?:\\D|$)'}` };
}
