import { type Check, type CheckResult, type Expectation, OPERATORS } from '../../model/check.ts';
import { inUnits } from '../../model/limit-values.ts';
import { counted, grouped } from '../../model/names.ts';
import { duration } from '../../model/time-text.ts';

type Fraction = [numerator: bigint, denominator: bigint];

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** What a check found. Numbers are compared as fractions, so that neither a long total nor a share is rounded. */
interface Finding {
  observed: string | null;
  value?: Fraction;
  /** As a message gives it. */
  words: string;
  bound?(text: string): string;
}

export function withoutFinding({ name, severity, place }: Check, passed: false | null, detail: string): CheckResult {
  return { name, severity, passed, observed: null, detail, place };
}

export function byCount(check: Check, count: bigint, rows: bigint): CheckResult {
  const words = counted(Number(count), 'row');
  if (!check.percent) return judge(check, { observed: String(count), value: [count, 1n], words });
  const observed = String(Number(((100 * Number(count)) / (Number(rows) || 1)).toPrecision(6)));
  return judge(check, {
    observed,
    value: [100n * count, rows || 1n],
    words: `${observed}% (${grouped(Number(count))} of ${counted(Number(rows), 'row')})`,
    bound: (text) => `${text}%`,
  });
}

export function byAge(check: Check, seconds: number): CheckResult {
  const words = `the newest is ${duration(seconds)} old`;
  const bound = (text: string) => duration(Number(text));
  return judge(check, { observed: String(seconds), value: [BigInt(seconds), 1n], words, bound });
}

/** The one value of a `sql` rule. A boolean counts as 1 or 0, and NaN, as from 0/0, fails as NULL does. */
export function byValue(check: Check, text: string | null, isHidden: boolean): CheckResult {
  const observed = text === 'true' ? '1' : text === 'false' ? '0' : text;
  const value = observed !== null && NUMBER.test(observed) ? inUnits(observed, 0) : undefined;
  const shown = isHidden && observed !== null ? '(hidden)' : observed?.slice(0, 60);
  const finding = { observed: /^-?nan$/.test(text ?? '') ? null : observed, value };
  return { ...judge(check, { ...finding, words: `the query gave ${shown ?? 'NULL'}` }), observed: shown ?? null };
}

function judge(check: Check, finding: Finding): CheckResult {
  const { observed, words, bound = String } = finding;
  const wanted = check.expectations.map(
    ({ operator, bounds }) => `${OPERATORS[operator]} ${bounds.map(bound).join(' and ')}`,
  );
  const passed = observed !== null && check.expectations.every((expectation) => holds(expectation, finding));
  return { ...withoutFinding(check, false, `${words}; ${wanted.join(', and ')}`), passed, observed };
}

function holds({ operator, bounds }: Expectation, { observed, value }: Finding): boolean {
  // A comparison with what is no number is NaN, and so false.
  const [first = Number.NaN, second = Number.NaN] = bounds.map((bound) => {
    if (!value || !NUMBER.test(bound)) return observed === bound ? 0 : Number.NaN;
    const [numerator, denominator] = inUnits(bound, 0);
    return Math.sign(Number(value[0] * denominator - numerator * value[1]));
  });
  return {
    mustBe: first === 0,
    mustNotBe: first !== 0,
    mustBeGreaterThan: first > 0,
    mustBeGreaterOrEqualTo: first >= 0,
    mustBeLessThan: first < 0,
    mustBeLessOrEqualTo: first <= 0,
    mustBeBetween: first > 0 && second < 0,
    mustNotBeBetween: first <= 0 || second >= 0,
  }[operator];
}
