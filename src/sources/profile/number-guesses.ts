import { MAX_PRECISION } from '../../model/column-type.ts';
import { DOUBLE_DIGITS, survivesDouble } from './digits.ts';
import type { Guess } from './guess.ts';

export const MONEY_NAME = /(^|_)(amount|amt|price|cost|total|balance|fee|tax|revenue|salary|discount|debit|credit)$/;
const COUNT_NAME = /(^|_)(id|key|no|nr|number|count|qty|quantity|year)$/;
/** As a spreadsheet or Java writes a number. It has few enough digits to pass through a double. */
export const SHORT_EXPONENT = /^-?\d(\.\d{1,14})?e[+-]?\d\d?$/i;
/** Digits to spare before the point, so that next year's totals fit. */
const HEADROOM = 3;

/** `15.25-`, `−15.25` and `(15.25)`, as promote reads them under a decimal mark. A bare `(1)` may be a footnote's number. */
function withMinus(text: string, isMoney: boolean): string {
  if (text.startsWith('(') && !isMoney && !/[.,]/.test(text)) return text;
  return text.replace(/^(?:\((.+)\)|(.*\d) ?-|\u2212(.+))$/, '-$1$2$3');
}

export function numbers(name: string, mark?: '.' | ','): Guess {
  const [point, group] = mark === ',' ? [',', "[. '\u00a0\u202f]"] : ['\\.', "[, '\u00a0\u202f]"];
  // A leading zero or plus sign would be lost, so such a value is a code and not a number.
  const pattern = new RegExp(
    `^-?(0|[1-9]\\d*${mark ? `|[1-9]\\d{0,2}(?:${group}\\d{3})+` : ''}|(?=${point}))(?:${point}(\\d+))?$`,
  );
  const isMoney = MONEY_NAME.test(name);
  let [whole, scale] = [0, 0];
  const isCount = COUNT_NAME.test(name);
  return {
    setting: mark === ',' ? 'das.decimal_mark: ","' : 'das.decimal_mark: "."',
    accepts(text, isNative) {
      const value = isNative && mark === ',' ? text.replace('.', ',') : mark ? withMinus(text, isMoney) : text;
      const match = pattern.exec(isMoney && !mark && SHORT_EXPONENT.test(value) ? String(Number(value)) : value);
      if (!match) return false;
      const [, digits = '', fraction = ''] = match;
      if (digits.length > whole) whole = Math.max(whole, digits.replace(/\D/g, '').length);
      // With one value missing, pandas writes a column of whole numbers as 12.0.
      if (!isCount || fraction !== '0') scale = Math.max(scale, fraction.length);
      return scale === 0 ? whole <= 18 : whole + scale + HEADROOM <= MAX_PRECISION;
    },
    propose() {
      const properties = mark && { 'das.decimal_mark': mark };
      if (scale === 0 && !isMoney) return { type: { kind: 'integer', name: 'bigint' }, properties };
      // A measurement will come with more places one day; money keeps its own.
      const wanted = scale > 6 ? scale + 6 : isMoney ? Math.max(scale, 2) : Math.max(scale + 2, 4);
      const places = Math.min(wanted, MAX_PRECISION - whole - HEADROOM);
      return {
        type: { kind: 'decimal', precision: whole + places + HEADROOM <= 18 ? 18 : MAX_PRECISION, scale: places },
        properties,
      };
    },
  };
}

/** Only with a signed exponent: `12E34` is more often a code. */
export function scientific(): Guess {
  const accepts = (value: string) =>
    /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]\d{1,2})?$/i.test(value) && (value.length <= DOUBLE_DIGITS || survivesDouble(value));
  return { accepts, propose: () => ({ type: { kind: 'double' } }) };
}

/** All that the guesses can tell of a short number: its length, its sign, its point and a zero at either end. Else 0. */
export function plainNumberShape(value: string): number {
  let point = 0;
  const sign = Number(value.startsWith('-'));
  for (let index = sign; index < value.length; index++) {
    const code = value.charCodeAt(index);
    if (code === 46 && point === 0) point = index + 1;
    else if (code < 48 || code > 57 || index >= 15) return 0;
  }
  const zeros = Number(value[sign] === '0') * 2 + Number(value[value.length - 1] === '0');
  return value.length * 256 + point * 8 + sign * 4 + zeros;
}
