const MICROS_A_DAY = 86_400e6;
/** Qlik counts days from 30 December 1899, with no false leap day. */
const [UNIX_EPOCH, YEAR_1, YEAR_10000] = [25_569, -693_593, 2_958_466];
const ISO = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d{1,9})?$/;
const TWO_DIGITS = Array.from({ length: 60 }, (_, number) => String(number).padStart(2, '0'));

/** Days repeat, and a Date is slow to print. */
const days = new Map<number, string>();

function isoDay(serial: number): string {
  let day = days.get(serial);
  if (day === undefined) {
    if (days.size > 100_000) days.clear();
    day = new Date((serial - UNIX_EPOCH) * 86_400_000).toISOString().slice(0, 10);
    days.set(serial, day);
  }
  return day;
}

function isoClock(micros: number): string {
  const seconds = Math.floor(micros / 1e6);
  const fraction = micros - seconds * 1e6;
  const clock = `${TWO_DIGITS[(seconds / 3600) | 0]}:${TWO_DIGITS[((seconds / 60) | 0) % 60]}:${TWO_DIGITS[seconds % 60]}`;
  if (fraction === 0) return clock;
  return `${clock}.${String(fraction % 1000 ? 1e6 + fraction : 1000 + fraction / 1000).slice(1)}`;
}

/** The microseconds from a serial to the next double. */
const stepOf = (serial: number) => (1 << (31 - Math.clz32(Math.abs(serial) | 1))) * Number.EPSILON * MICROS_A_DAY;

/** The microseconds of a serial's day. What is within `noise`, or the double's own step, of a millisecond is that. */
function microsOf(serial: number, noise: number): number {
  const micros = (serial - Math.floor(serial)) * MICROS_A_DAY;
  const wholeMillis = Math.round(micros / 1000) * 1000;
  return Math.abs(micros - wholeMillis) <= Math.max(stepOf(serial), noise) ? wholeMillis : Math.round(micros);
}

/** A date, with its time unless that is midnight. Undefined outside the years 1 to 9999. */
export function isoMoment(serial: number, noise = 0): string | undefined {
  const micros = microsOf(serial, noise);
  const day = Math.floor(serial) + (micros === MICROS_A_DAY ? 1 : 0);
  if (!(day >= YEAR_1 && day < YEAR_10000)) return undefined;
  return micros === 0 || micros === MICROS_A_DAY ? isoDay(day) : `${isoDay(day)} ${isoClock(micros)}`;
}

/** Undefined unless it lies within one day. */
export function isoTime(serial: number, noise = 0): string | undefined {
  const micros = microsOf(serial, noise);
  return serial >= 0 && serial < 1 && micros < MICROS_A_DAY ? isoClock(micros) : undefined;
}

/** Whether a text is this very moment in ISO form. To read it is much faster than to write the serial out. */
export function isIsoFor(text: string, serial: number, noise: number): boolean {
  if (!ISO.test(text)) return false;
  const days = Date.UTC(digitsAt(text, 0, 4), digitsAt(text, 5, 7) - 1, digitsAt(text, 8, 10)) / 86_400_000;
  const seconds = digitsAt(text, 11, 13) * 3600 + digitsAt(text, 14, 16) * 60 + digitsAt(text, 17, 19);
  let micros = seconds * 1e6;
  for (let at = 20, unit = 1e5; at < text.length; at++, unit /= 10) micros += digitsAt(text, at, at + 1) * unit;
  return Math.abs((serial - days - UNIX_EPOCH) * MICROS_A_DAY - micros) <= Math.max(stepOf(serial), noise);
}

function digitsAt(text: string, start: number, end: number): number {
  let number = 0;
  for (let at = start; at < end; at++) number = number * 10 + text.charCodeAt(at) - 48;
  return number;
}
