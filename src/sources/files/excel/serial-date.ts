import { DAY_MS, isoClock, isoDay, SERIAL_OF_10000 } from '../day-serial.ts';

export type TimeStyle = 'date' | 'datetime' | 'time' | 'duration';

const DAYS_1900_TO_1904 = 1462;
/** Excel shows these days, which no calendar has. */
const FALSE_DAYS = new Map([
  [0, '1900-01-00'],
  [60, '1900-02-29'],
]);

export function isFalseDay(text: string): boolean {
  return text.startsWith('1900-') && [...FALSE_DAYS.values()].includes(text.slice(0, 10));
}

const dayText = (day: number) => FALSE_DAYS.get(day) ?? isoDay(day + Number(day < 60));
const clockText = (milliseconds: number) => isoClock(Math.floor(milliseconds / 1000), (milliseconds % 1000) * 1000);

/**
 * A count of days in ISO form, to the millisecond, which is all that Excel keeps. A day or a time that the style hides
 * is kept. Gives nothing outside the calendar.
 */
export function serialText(serial: number, style: TimeStyle, from1904: boolean): string | undefined {
  const milliseconds = Math.round(Math.abs(serial) * DAY_MS);
  if (!(milliseconds < SERIAL_OF_10000 * DAY_MS)) return undefined;
  if (style === 'duration' || (style === 'time' && milliseconds < DAY_MS))
    return (serial < 0 && milliseconds > 0 ? '-' : '') + clockText(milliseconds);
  const days = Math.floor(milliseconds / DAY_MS) | 0;
  const day = days + (from1904 ? DAYS_1900_TO_1904 : 0);
  if (serial < 0 || day >= SERIAL_OF_10000) return undefined;
  const time = (milliseconds - days * DAY_MS) | 0;
  return style === 'date' && time === 0 ? dayText(day) : `${dayText(day)} ${clockText(time)}`;
}
