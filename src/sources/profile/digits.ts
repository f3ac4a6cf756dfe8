/** A double holds any number of this many digits. One with more was most likely computed, not entered. */
export const DOUBLE_DIGITS = 15;
export const PLAIN_NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export const significantDigits = (number: string) => number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');

/** Whether a number comes back from a double with the same digits. */
export function survivesDouble(number: string): boolean {
  return Number.isFinite(Number(number)) && significantDigits(number) === significantDigits(String(Number(number)));
}
