/** Each matches a whole text, and reads the same to RE2 and to ECMAScript. */
export const TEXT_FORMATS = new Map([
  ['uuid', String.raw`[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`],
  ['email', String.raw`[^@\t\n\f\r ]+@[^@\t\n\f\r ]+`],
  ['uri', String.raw`[a-zA-Z][a-zA-Z\d+.-]*:[^\t\n\f\r ]*`],
  ['ipv4', String.raw`((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`],
]);

/** The range of a number's `format`, from `i8` to `u128`. */
export function formatRange(format = ''): [least: bigint, most: bigint] | undefined {
  const [, sign, bits] = /^([iu])(8|16|32|64|128)$/.exec(format) ?? [];
  if (!bits) return undefined;
  const least = sign === 'i' ? -(2n ** BigInt(Number(bits) - 1)) : 0n;
  return [least, least + 2n ** BigInt(bits) - 1n];
}

/** A number as a fraction of the last place that a type of this scale keeps. */
export function inUnits(number: string, scale: number): [numerator: bigint, denominator: bigint] {
  const [mantissa = '', exponent = 0] = number.toLowerCase().split('e');
  const [whole = '', fraction = ''] = mantissa.split('.');
  const shift = Math.max(-1000, Math.min(Number(exponent), 1000)) - fraction.length + scale;
  const [digits, power] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  return shift < 0 ? [digits, power] : [digits * power, 1n];
}

/** The nearest values at or below and at or above a number, counted in the last place of this scale. */
export function unitsAround(number: string, scale: number): [floor: bigint, ceiling: bigint] {
  const [numerator, denominator] = inUnits(number, scale);
  const remainder = numerator % denominator;
  const floor = numerator / denominator - (remainder < 0n ? 1n : 0n);
  return [floor, remainder === 0n ? floor : floor + 1n];
}
