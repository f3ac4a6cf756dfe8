import { DAY_MS, isoClock, isoDay, SERIAL_OF_1970, SERIAL_OF_10000 } from '../day-serial.ts';

const MICROS_A_DAY = DAY_MS * 1000;
const SERIAL_OF_YEAR_1 = -693_593;
const ISO = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d{1,9})?$/;

const clockText = (micros: number) => isoClock(Math.floor(micros / 1e6), micros % 1e6);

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
  if (!(day >= SERIAL_OF_YEAR_1 && day < SERIAL_OF_10000)) return undefined;
  return micros === 0 || micros === MICROS_A_DAY ? isoDay(day) : `${isoDay(day)} ${clockText(micros)}`;
}

/** Undefined unless it lies within one day. */
export function isoTime(serial: number, noise = 0): string | undefined {
  const micros = microsOf(serial, noise);
  return serial >= 0 && serial < 1 && micros < MICROS_A_DAY ? clockText(micros) : undefined;
}

/** Whether a text is this very moment in ISO form. To read it is much faster than to write the serial out. */
export function isIsoFor(text: string, serial: number, noise: number): boolean {
  if (!ISO.test(text)) return false;
  const days = Date.UTC(digitsAt(text, 0, 4), digitsAt(text, 5, 7) - 1, digitsAt(text, 8, 10)) / DAY_MS;
  const seconds = digitsAt(text, 11, 13) * 3600 + digitsAt(text, 14, 16) * 60 + digitsAt(text, 17, 19);
  let micros = seconds * 1e6;
  for (let at = 20, unit = 1e5; at < text.length; at++, unit /= 10) micros += digitsAt(text, at, at + 1) * unit;
  return Math.abs((serial - days - SERIAL_OF_1970) * MICROS_A_DAY - micros) <= Math.max(stepOf(serial), noise);
}

function digitsAt(text: string, start: number, end: number): number {
  let number = 0;
  for (let at = start; at < end; at++) number = number * 10 + text.charCodeAt(at) - 48;
  return number;
}
