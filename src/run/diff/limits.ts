import { isDeepStrictEqual } from 'node:util';

const CHECKED_FORMAT = /^(uuid|email|uri|ipv4|[iu]\d+)$/;

/** Numbers, or else dates and times, whose texts sort as they do. Whole numbers keep every digit. */
function isBelow(left: unknown, right: unknown): boolean {
  const [a, b] = [String(left), String(right)];
  if ([a, b].every((text) => /^-?\d+$/.test(text))) return BigInt(a) < BigInt(b);
  return Number.isNaN(Number(a) + Number(b)) ? a < b : Number(a) < Number(b);
}

/** Whether a change to `required`, or to a key of `logicalTypeOptions`, refuses a value that passed before. */
export function tightens(key: string, was: unknown, is: unknown): boolean {
  if (is === undefined || is === false || isDeepStrictEqual(was, is)) return false;
  if (is === true) return key !== 'timezone';
  if (Array.isArray(is)) return is.some((name) => ![was].flat().includes(name));
  if (/^(max|exclusiveMax)/.test(key)) return was === undefined || isBelow(is, was);
  if (/^(min|exclusiveMin)/.test(key)) return was === undefined || isBelow(was, is);
  if (key !== 'format') return key === 'pattern' || key === 'multipleOf';
  const [before, after] = [String(was), String(is)];
  const isWider = /^[iu]\d/.test(before) && before[0] === after[0] && isBelow(before.slice(1), after.slice(1));
  return CHECKED_FORMAT.test(after) && !isWider;
}
