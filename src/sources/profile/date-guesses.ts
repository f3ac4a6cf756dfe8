import { parseDatePattern } from '../../model/date-pattern.ts';
import { type Guess, matching } from './guess.ts';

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

export function isoDates(zoned: boolean): Guess {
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
  ...['dd-MMM-yyyy', 'dd/MMM/yyyy', 'MMM dd yyyy', 'dd MMM yyyy', 'MMM dd, yyyy', 'dd MMMM yyyy', 'MMMM dd, yyyy'],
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

/** In order of preference. Spellings in numbers alone are rivals, as `01/02/2024` fits two. */
export function spelledDateFamilies(): Guess[][] {
  const remark =
    'Kept as text, because its years have two digits. To type it, set physicalType: date and a das.format such as dd.MM.yy; 69 to 99 are then read as 19xx.';
  return [
    DAY_SPELLINGS.filter(({ day }) => !day.includes('MMM')).map(spelledDates),
    ...DAY_SPELLINGS.filter(({ day }) => day.includes('MMM')).map((spelling) => [spelledDates(spelling)]),
    [matching(/^\d\d?([./-])(\d\d?|[a-z]{3})\1\d\d$/i, { kind: 'text' }, remark)],
  ];
}

/** `20260131`, as ERPs write days. It is also a number, so this is only for a field that is named like a date. */
export function packedDates(): Guess {
  return {
    accepts(value, isNative) {
      const [, year, month, day] = /^((?:19|20|99)\d\d)(\d\d)(\d\d)$/.exec(value) ?? [];
      return !isNative && isDay(Number(year), Number(month), Number(day));
    },
    propose: () => ({ type: { kind: 'date' }, properties: { 'das.format': 'yyyyMMdd' } }),
  };
}
