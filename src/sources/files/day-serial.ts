/** Excel and Qlik count days from 30 December 1899. Excel alone differs before March 1900. */
export const [SERIAL_OF_1970, SERIAL_OF_10000] = [25_569, 2_958_466];
export const DAY_MS = 86_400_000;

const TWO_DIGITS = Array.from({ length: 60 }, (_, number) => String(number).padStart(2, '0'));
const MOST_KEPT_DAYS = 100_000;
/** Days repeat, and a Date is slow to print. */
const days = new Map<number, string>();

export function isoDay(serial: number): string {
  let day = days.get(serial);
  if (day === undefined) {
    if (days.size > MOST_KEPT_DAYS) days.clear();
    day = new Date((serial - SERIAL_OF_1970) * DAY_MS).toISOString().slice(0, 10);
    days.set(serial, day);
  }
  return day;
}

/** With no, three or six places. The hours may go past a day. */
export function isoClock(seconds: number, micros: number): string {
  const hours = Math.floor(seconds / 3600);
  const clock = `${TWO_DIGITS[hours] ?? hours}:${TWO_DIGITS[Math.floor(seconds / 60) % 60]}:${TWO_DIGITS[seconds % 60]}`;
  return micros === 0 ? clock : `${clock}.${String(micros % 1000 ? 1e6 + micros : 1000 + micros / 1000).slice(1)}`;
}
