export type TimeStyle = 'date' | 'datetime' | 'time' | 'duration';

const DAY = 86_400_000;
const DAYS_1900_TO_1904 = 1462;
const SERIAL_OF_1970 = 25_569;
const SERIAL_OF_10000 = 2_958_466;
/** Excel shows these days, which no calendar has. */
const FALSE_DAYS = new Map([
  [0, '1900-01-00'],
  [60, '1900-02-29'],
]);

export function isFalseDay(text: string): boolean {
  return text.startsWith('1900-') && [...FALSE_DAYS.values()].includes(text.slice(0, 10));
}

const TWO_DIGITS = Array.from({ length: 100 }, (_, number) => String(number).padStart(2, '0'));
const MAX_KEPT_DAYS = 50_000;
const dayTexts = new Map<number, string>();

function dayText(day: number): string {
  let text = dayTexts.get(day);
  if (text === undefined) {
    text = FALSE_DAYS.get(day) ?? new Date((day - SERIAL_OF_1970 + Number(day < 60)) * DAY).toISOString().slice(0, 10);
    if (dayTexts.size < MAX_KEPT_DAYS) dayTexts.set(day, text);
  }
  return text;
}

function clockText(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const hours = Math.floor(seconds / 3600);
  const fraction = milliseconds % 1000 ? `.${String(milliseconds % 1000).padStart(3, '0')}` : '';
  return `${TWO_DIGITS[hours] ?? hours}:${TWO_DIGITS[Math.floor(seconds / 60) % 60]}:${TWO_DIGITS[seconds % 60]}${fraction}`;
}

/**
 * A count of days in ISO form, to the millisecond, which is all that Excel keeps. A day or a time that the style hides
 * is kept. Gives nothing outside the calendar.
 */
export function serialText(serial: number, style: TimeStyle, from1904: boolean): string | undefined {
  const milliseconds = Math.round(Math.abs(serial) * DAY);
  if (!(milliseconds < SERIAL_OF_10000 * DAY)) return undefined;
  if (style === 'duration' || (style === 'time' && milliseconds < DAY))
    return (serial < 0 && milliseconds > 0 ? '-' : '') + clockText(milliseconds);
  const days = Math.floor(milliseconds / DAY) | 0;
  const day = days + (from1904 ? DAYS_1900_TO_1904 : 0);
  if (serial < 0 || day >= SERIAL_OF_10000) return undefined;
  const time = (milliseconds - days * DAY) | 0;
  return style === 'date' && time === 0 ? dayText(day) : `${dayText(day)} ${clockText(time)}`;
}
