import { PLAIN_NUMBER } from '../../profile/digits.ts';
import type { QvdField } from './header.ts';
import { isIsoFor, isoMoment, isoTime } from './serial-time.ts';
import type { QvdSymbol } from './symbols.ts';

const CLOCK = /^\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?$/i;
const DAY = /^(\d{1,4})[-./](\d\d?)[-./](\d{1,4})(?![\d./-])/;
/** Microseconds by which a serial is off once it has been written with fifteen digits, as spreadsheets do. */
const SERIAL_NOISE = 5;

/** The usual spelling, read several times as fast as by `Number`. With so few digits, one division is exact. */
function shortDecimal(text: string): number | undefined {
  let digits = 0;
  let divisor = 0;
  for (let index = 0; index < text.length; index++) {
    const digit = text.charCodeAt(index) - 48;
    if (digit === -2 && divisor === 0 && index > 0) divisor = 1;
    else if (digit < 0 || digit > 9 || index >= 15) return undefined;
    else {
      digits = digits * 10 + digit;
      divisor *= 10;
    }
  }
  return text === '' ? undefined : digits / (divisor || 1);
}

/** Qlik's own reading of a long text is sometimes one step of a double off. */
function spells(text: string, number: number): boolean {
  if (shortDecimal(text) === number) return true;
  return Math.abs(Number(text) - number) <= Math.abs(number) * Number.EPSILON && PLAIN_NUMBER.test(text);
}

/** A field that mixes dates with texts has no tag. Its dates are those whose text names the day that the number is. */
function namesItsDay(text: string, iso: string | undefined): boolean {
  const parts = DAY.exec(text)?.slice(1).map(Number).sort().join();
  const [year = 0, ...rest] = iso?.slice(0, 10).split('-').map(Number) ?? [];
  return [year, year % 100].some((spelled) => [spelled, ...rest].sort().join() === parts);
}

function moment(number: number, text: string | undefined): string | undefined {
  if (text === undefined) return isoMoment(number);
  // The text can hold finer digits than the double.
  return isIsoFor(text, number, SERIAL_NOISE) ? text : isoMoment(number, SERIAL_NOISE);
}

/**
 * Gives each symbol of a field the text that lands for it. That is a dual's own text where it spells the very number,
 * as `007` and `1.10` do. Otherwise it is the number in full, or the date or time that the number stands for.
 */
export function symbolValue({ format, tags }: QvdField): (symbol: QvdSymbol) => string {
  const isDated = ['DATE', 'TIMESTAMP'].includes(format) || tags.includes('$date') || tags.includes('$timestamp');
  const [isTime, isInterval] = [format === 'TIME', format === 'INTERVAL'];
  const temporal = (number: number, text: string | undefined) => {
    if (isInterval) return undefined;
    if (isTime || (number < 1 && text !== undefined && CLOCK.test(text)))
      return isoTime(number, text === undefined ? 0 : SERIAL_NOISE) ?? (isDated ? moment(number, text) : undefined);
    const isDay = isDated || (text !== undefined && DAY.test(text) && namesItsDay(text, isoMoment(number)));
    return isDay ? moment(number, text) : undefined;
  };
  return ({ number, text }) => {
    if (number === undefined) return text ?? '';
    if (text !== undefined && Number.isNaN(number)) return text;
    const isSpelled = text !== undefined && !isDated && !isTime && spells(text, number);
    if (isSpelled) return text;
    return temporal(number, text) ?? (Object.is(number, -0) ? '-0' : String(number));
  };
}
