import { serialText, type TimeStyle } from './serial-date.ts';

/** What a number format says of a value: that it is a time, or a code with so many digits in each group, as `000-00`. */
export type NumberStyle = TimeStyle | number[] | undefined;

/** The formats that a workbook uses without spelling them out. From 27 on they are East Asian and Thai. */
export const BUILT_IN: Record<TimeStyle, number[]> = {
  date: [14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 81],
  datetime: [22, 77],
  time: [18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80],
  duration: [46, 79],
};

export const TIME_STYLES = Object.keys(BUILT_IN) as TimeStyle[];

export function builtInStyle(id: number): NumberStyle {
  return TIME_STYLES.find((style) => BUILT_IN[style].includes(id));
}

export function styleOf(formatCode: string): NumberStyle {
  const mask = formatCode.replace(/[\\"]|;@$/g, '');
  if (/^(00+|0+(-0+)+)$/.test(mask) && !formatCode.includes('"0')) return mask.split('-').map(({ length }) => length);
  // Quoted and escaped text, padding, colours, conditions and locales hold letters that mean nothing here.
  const [code = ''] = formatCode.replace(/"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^\]]*\]|general/gi, '').split(';');
  if (code.includes('[')) return 'duration';
  // A currency that a program left unquoted, as in `#,##0.00 USD`.
  if (/[#?]|(?<![s][.,]0*)0/i.test(code)) return undefined;
  const hasClock = /[hs]/i.test(code);
  if (/[dy]|mmm/i.test(code) || (!hasClock && /m/i.test(code))) return hasClock ? 'datetime' : 'date';
  return hasClock ? 'time' : undefined;
}

/** A number under a time style, if the calendar has it. */
export function timeText(value: number, style: NumberStyle, from1904: boolean): string | undefined {
  return typeof style === 'string' ? serialText(value, style, from1904) : undefined;
}

export function withLeadingZeros(digits: string, style: NumberStyle): string {
  if (!Array.isArray(style) || !/^\d+$/.test(digits)) return digits;
  let rest = digits;
  const groups = style.toReversed().map((width, index) => {
    const group = index === style.length - 1 ? rest : rest.slice(-width);
    rest = rest.slice(0, -width);
    return group.padStart(width, '0');
  });
  return groups.reverse().join('-');
}
