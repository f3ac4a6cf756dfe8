import { type ColumnType, MAX_PRECISION } from '../../model/column-type.ts';
import { parseDatePattern } from '../../model/date-pattern.ts';
import { isNamedLikeSecret, snakeCase } from '../../model/names.ts';
import type { FieldFacts } from '../../model/source.ts';

type Proposal = Omit<FieldFacts, 'name'>;

/** One way to read a column. It is dropped at the first value that it would bend. */
interface Guess {
  /** `isNative` marks a sheet's true number or date, which holds under any mark or format. */
  accepts(value: string, isNative?: boolean): boolean;
  propose(): Proposal;
  /** How to choose it by hand, where the data cannot decide between it and a rival. */
  setting?: string;
}

const NULL_MARKER = /^(null|n\/a|#n\/a|na|nan|none|nil|\\n|-+|\*+)$/i;
const CODE_NAME =
  /(^|_)(zip|zipcode|postal|postcode|plz|phone|tel|telephone|mobile|fax|iban|ean|gtin|upc|isbn|sku|ssn|version|ip|ip_address)(_code|_no|_number)?$/;
const MONEY_NAME = /(^|_)(amount|amt|price|cost|total|balance|fee|tax|revenue|salary|discount|debit|credit)$/;
/** As a spreadsheet writes a number. It has few enough digits to pass through a double. */
const SHORT_EXPONENT = /^-?\d(\.\d{1,14})?e[+-]\d\d?$/i;
/** Digits to spare before the point, so that next year's totals fit. */
const HEADROOM = 3;

function numbers(name: string, mark?: '.' | ','): Guess {
  const [point, group] = mark === ',' ? [',', "[. '\u00a0\u202f]"] : ['\\.', "[, '\u00a0\u202f]"];
  // A leading zero or plus sign would be lost, so such a value is a code and not a number.
  const pattern = new RegExp(
    `^-?(0|[1-9]\\d*${mark ? `|[1-9]\\d{0,2}(?:${group}\\d{3})+` : ''}|(?=${point}))(?:${point}(\\d+))?$`,
  );
  const isMoney = MONEY_NAME.test(name);
  let [whole, scale] = [0, 0];
  return {
    setting: mark === ',' ? 'das.decimal_mark: ","' : 'das.decimal_mark: "."',
    accepts(text, isNative) {
      const value = isNative && mark === ',' ? text.replace('.', ',') : text;
      const match = pattern.exec(isMoney && !mark && SHORT_EXPONENT.test(value) ? String(Number(value)) : value);
      if (!match) return false;
      const [, digits = '', fraction = ''] = match;
      if (digits.length > whole) whole = Math.max(whole, digits.replace(/\D/g, '').length);
      scale = Math.max(scale, fraction.length);
      return scale === 0 ? whole <= 18 : whole + scale + HEADROOM <= MAX_PRECISION;
    },
    propose() {
      const properties = mark && { 'das.decimal_mark': mark };
      if (scale === 0 && !isMoney) return { type: { kind: 'integer', name: 'bigint' }, properties };
      // A measurement will come with more places one day; money keeps its own.
      const wanted = scale > 6 ? scale + 6 : isMoney ? Math.max(scale, 2) : Math.max(scale + 2, 4);
      const places = Math.min(wanted, MAX_PRECISION - whole - HEADROOM);
      return {
        type: { kind: 'decimal', precision: whole + places + HEADROOM <= 18 ? 18 : MAX_PRECISION, scale: places },
        properties,
      };
    },
  };
}

/** Only with a signed exponent: `12E34` is more often a code. */
function scientific(): Guess {
  const accepts = (value: string) =>
    /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]\d{1,2})?$/i.test(value) &&
    (value.length <= 15 ||
      value.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '') ===
        Number(value)
          .toExponential()
          .replace(/e.*|\D/g, ''));
  return { accepts, propose: () => ({ type: { kind: 'double' } }) };
}

function matching(pattern: RegExp, type: ColumnType): Guess {
  return { accepts: (value) => pattern.test(value), propose: () => ({ type }) };
}

function isDay(year: number, month: number, day: number): boolean {
  return (
    year > 0 &&
    month >= 1 &&
    month <= 12 &&
    day >= 1 &&
    (day <= 28 || day <= new Date(Date.UTC(year, month, 0)).getUTCDate())
  );
}

const CLOCK = '(?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,9})?)?';

function isoDates(zoned: boolean): Guess {
  const time = zoned ? `[ T]${CLOCK} ?(?:Z|UTC|[+-](?:0\\d|1[0-4])(?::?[0-5]\\d)?)` : `(?:[ T]${CLOCK})?`;
  const pattern = new RegExp(`^(?!0000)\\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])${time}$`);
  let [hasTime, finerThanMicros] = [false, false];
  return {
    accepts(value) {
      if (!pattern.test(value)) return false;
      hasTime ||= value.length > 10;
      finerThanMicros ||= value.length > 26 && /\.\d{6}0*[1-9]/.test(value);
      const day = Number(value.slice(8, 10));
      return day <= 28 || isDay(Number(value.slice(0, 4)), Number(value.slice(5, 7)), day);
    },
    propose: () => ({
      type: { kind: zoned ? 'timestamptz' : hasTime ? 'timestamp' : 'date' },
      ...(finerThanMicros && {
        properties: { 'das.allow_lossy': true },
        remark: 'The source has more than six fraction digits. The table keeps six; the landing zone keeps them all.',
      }),
    }),
  };
}

const MONTH_NAMES = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const CLOCKS = ['', ' HH:mm', ' HH:mm:ss', ' HH:mm:ss.SSSSSS', ' hh:mm a', ' hh:mm:ss a'];
const DAY_SPELLINGS = [
  ...['dd.MM.yyyy', 'MM.dd.yyyy', 'dd/MM/yyyy', 'MM/dd/yyyy', 'dd-MM-yyyy', 'MM-dd-yyyy'],
  ...['yyyy/MM/dd', 'yyyy.MM.dd', 'yyyy-MM-dd'],
  ...['dd-MMM-yyyy', 'dd MMM yyyy', 'MMM dd, yyyy', 'dd MMMM yyyy', 'MMMM dd, yyyy'],
].map((day) => ({
  day,
  order: day.match(/[dMy]+/g)?.map((letters) => letters[0]) ?? [],
  patterns: CLOCKS.map((clock) => ({
    text: day + clock,
    regex: new RegExp(`^${parseDatePattern(day + clock)?.regex}$`),
  })),
}));

function spelledDates({ day, order, patterns }: (typeof DAY_SPELLINGS)[number]): Guess {
  const used = new Set<string>();
  let hasNativeTime = false;
  return {
    setting: `das.format: ${day}`,
    accepts(value, isNative) {
      if (isNative) {
        hasNativeTime ||= value.length > 10;
        return /^\d{4}-\d\d-\d\d/.test(value);
      }
      const pattern = patterns.find(({ regex }) => regex.test(value));
      if (!pattern) return false;
      used.add(pattern.text);
      const parts = value.match(/\d+|[a-z]+/gi) ?? [];
      const part = (letter: string) => parts[order.indexOf(letter)] ?? '';
      const month = Number(part('M')) || MONTH_NAMES.indexOf(part('M').slice(0, 3).toLowerCase()) + 1;
      const [hour = 0, minute = 0, second = 0] = parts
        .slice(3)
        .flatMap((digits) => (/\d/.test(digits) ? Number(digits) : []));
      const isHour = pattern.text.endsWith('a') ? hour >= 1 && hour <= 12 : hour < 24;
      return isDay(Number(part('y')), month, Number(part('d'))) && isHour && minute < 60 && second < 60;
    },
    propose: () => ({
      type: { kind: used.size === 1 && used.has(day) && !hasNativeTime ? 'date' : 'timestamp' },
      properties: { 'das.format': used.size === 1 ? [...used][0] : [...used].sort() },
    }),
  };
}

/** All that the guesses can tell of a short number: its length, its sign, its point and a leading zero. Else 0. */
function plainNumberShape(value: string): number {
  let point = 0;
  const sign = Number(value.startsWith('-'));
  for (let index = sign; index < value.length; index++) {
    const code = value.charCodeAt(index);
    if (code === 46 && point === 0) point = index + 1;
    else if (code < 48 || code > 57 || index >= 15) return 0;
  }
  return value.length * 128 + point * 4 + sign * 2 + Number(value[sign] === '0');
}

/** Watches every value of a text column, and proposes the narrowest kind of type that bends none of them. */
export class TextProfile {
  /** Families in order of preference. Within one, two survivors are rivals. */
  #families: Guess[][];
  readonly #markers = new Set<string>();
  readonly #isMoney: boolean;
  readonly #shapes = new Set<number>();
  #example: string | undefined;
  #last = '';
  #hasPointAndThree = false;
  #hasOtherFraction = false;
  #plainNumbers: Guess | undefined;
  readonly #isoDates = isoDates(false);

  constructor(field: string) {
    const name = snakeCase(field);
    const isCode = CODE_NAME.test(name) || isNamedLikeSecret(field);
    this.#isMoney = MONEY_NAME.test(name);
    this.#plainNumbers = isCode ? undefined : numbers(name);
    this.#families = [
      ...(this.#plainNumbers ? [[this.#plainNumbers], [numbers(name, '.'), numbers(name, ',')], [scientific()]] : []),
      [matching(/^(true|false)$/i, { kind: 'boolean' })],
      [this.#isoDates],
      [isoDates(true)],
      [matching(/^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?$/, { kind: 'time' })],
      DAY_SPELLINGS.filter(({ day }) => !day.includes('MMM')).map(spelledDates),
      ...DAY_SPELLINGS.filter(({ day }) => day.includes('MMM')).map((spelling) => [spelledDates(spelling)]),
    ];
  }

  observe(value: string, isNative = false): void {
    if (value === '' || value === this.#last || this.#families.length === 0) return;
    if (!isNative) this.#last = value;
    // Once a value is a valid ISO date, the other guesses can tell no more of it than its length and its T.
    const isIso = this.#families[0]?.[0] === this.#isoDates && this.#isoDates.accepts(value);
    const ownShape = isIso ? 2 ** 16 + value.length * 2 + Number(value[10] === 'T') : plainNumberShape(value);
    const shape = isNative ? -ownShape : ownShape;
    if (this.#shapes.has(shape)) return;
    if (shape !== 0) this.#shapes.add(shape);
    if (value.length <= 5 && NULL_MARKER.test(value)) {
      this.#markers.add(value);
      return;
    }
    this.#example ??= value;
    if (!isNative && !this.#hasOtherFraction && value.includes('.')) {
      if (/^-?[1-9]\d{0,2}\.\d{3}$/.test(value)) this.#hasPointAndThree = true;
      else this.#hasOtherFraction = true;
    }
    if (this.#families.every((family) => family.every((guess) => guess.accepts(value, isNative)))) return;
    this.#families = this.#families
      .map((family) => family.filter((guess) => guess.accepts(value, isNative)))
      .filter((family) => family.length > 0);
  }

  /** What this column proves about how its file spells numbers or dates. */
  get evidence(): string | undefined {
    const [family = []] = this.#families;
    const [only, rival] = family;
    if (only === this.#plainNumbers) return this.#hasOtherFraction ? only?.setting : undefined;
    return rival || this.#example === undefined ? undefined : only?.setting;
  }

  /** `evidence` is that of all the file's columns. `commaIsFree` says that the comma is not its delimiter. */
  propose(evidence: ReadonlySet<string | undefined>, commaIsFree: boolean): Proposal {
    const text: Proposal = { type: { kind: 'text' } };
    let [rivals = []] = this.#families;
    if (rivals.length === 0 && this.#isMoney)
      return { ...text, remark: 'Kept as text, because not all of its values are plain numbers.' };
    if (this.#example === undefined || rivals.length === 0) return text;
    // 1.234 reads as a plain number, but in a file with decimal commas it is a thousand and more.
    const withComma = this.#families[1]?.find((guess) => guess.setting?.includes('","'));
    const doubtful = rivals[0] === this.#plainNumbers && this.#hasPointAndThree && !this.#hasOtherFraction;
    if (doubtful && withComma && (commaIsFree || evidence.has(withComma.setting))) rivals = [...rivals, withComma];

    const [chosen, other] = rivals.length > 1 ? rivals.filter((guess) => evidence.has(guess.setting)) : rivals;
    if (!chosen || other) {
      const choices = rivals.map((guess) => guess.setting).join(' or ');
      return {
        ...text,
        remark: `Kept as text, because its values can be read two ways. To type it, set physicalType and ${choices}`,
      };
    }
    const proposal = chosen.propose();
    if (this.#markers.size === 0) return proposal;
    const markers = [...this.#markers].sort();
    const remark = `${proposal.remark ?? ''} These are read as NULL: ${markers.join(' ')}`.trim();
    return { ...proposal, remark, properties: { ...proposal.properties, 'das.null_values': markers } };
  }
}
