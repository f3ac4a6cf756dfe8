import { DOUBLE_DIGITS, PLAIN_NUMBER, significantDigits } from '../../profile/digits.ts';

const TIDY = /^(?:0|-?[1-9]\d*|-?(?:0|[1-9]\d*)\.\d*[1-9])$/;
/** Up to this many places are taken as meant, however many digits stand before them. */
const MONEY_PLACES = 4;
const [NOISE_IN_LAST_BITS, MAX_NOISE] = [64, 1e-7];

/** A double as Excel shows it, to 15 digits: the rest is binary noise. A whole number or an amount is never cut. */
export function numberText(value: number): string {
  const shortest = String(value);
  if (shortest.length <= DOUBLE_DIGITS && !shortest.includes('e')) return shortest;
  const meant = significantDigits(shortest).length > DOUBLE_DIGITS ? amountBehind(value) : undefined;
  if (meant !== undefined) return String(meant);
  const isAmount = !shortest.includes('e') && (shortest.split('.')[1] ?? '').length <= MONEY_PLACES;
  return withoutExponent(isAmount || Number.isInteger(value) ? value : Number(value.toPrecision(DOUBLE_DIGITS)));
}

/**
 * `100.1 - 100` is 0.09999999999999432, with its noise inside the 15 digits. Such a difference has few bits, and is
 * within a few of its last bit from an amount. No typed number comes here, as none has more than 15 digits.
 */
function amountBehind(value: number): number | undefined {
  const amount = Number(value.toFixed(MONEY_PLACES));
  const noise = Math.abs(value - amount);
  const lastBit = 2 ** Math.ceil(Math.log2(noise / NOISE_IN_LAST_BITS));
  return noise > 0 && noise < MAX_NOISE && value % lastBit === 0 ? amount : undefined;
}

/** `numberText` of a number as an .xlsx stores it, which may have more digits than a double. */
export function storedNumberText(stored: string): string | undefined {
  if (stored.length <= DOUBLE_DIGITS && TIDY.test(stored)) return stored;
  const value = Number(stored);
  if (!PLAIN_NUMBER.test(stored) || !Number.isFinite(value)) return undefined;
  if (Math.abs(value) < 10 ** (DOUBLE_DIGITS - MONEY_PLACES) || /e/i.test(stored)) return numberText(value);
  const plain = stored.replace(/^\+|(\.\d*[1-9])0+$|\.0*$/g, '$1');
  const digits = significantDigits(plain);
  const isPrintedDouble = digits === significantDigits(value.toExponential(Math.min(digits.length - 1, 100)));
  return plain.includes('.') && isPrintedDouble ? numberText(value) : plain;
}

/** Only what no decimal column could hold keeps its exponent. */
function withoutExponent(value: number): string {
  const [, sign, first, rest = '', power] = /^(-?)(\d)\.?(\d*)e(.+)$/.exec(String(value)) ?? [];
  const exponent = Number(power);
  if (power === undefined || exponent > 37 || rest.length - exponent > 30) return String(value);
  return sign + (exponent < 0 ? `0.${'0'.repeat(-exponent - 1)}${first}${rest}` : first + rest.padEnd(exponent, '0'));
}
