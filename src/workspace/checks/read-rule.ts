import { type Expectation, type Measure, OPERATORS, type Subject } from '../../model/check.ts';
import { isDated, isNumeric, typeName } from '../../model/column-type.ts';
import { didYouMean, isSlipOf } from '../../model/names.ts';
import { isComparable } from '../read-limits.ts';
import type { Path } from '../yaml-file.ts';
import { columnAt, type Draft, type Site, Unusable } from './draft.ts';

type Rule = Record<string, unknown>;

const ARGUMENTS: Record<string, string[]> = {
  nullValues: [],
  missingValues: ['missingValues'],
  invalidValues: ['validValues', 'pattern'],
  duplicateValues: ['properties'],
  rowCount: [],
};
const METRICS = Object.keys(ARGUMENTS);
/** ODCS 3.0 left the names of its rules open. These are the ones that its examples use. */
const FORMER_NAMES: Record<string, string> = {
  nullCheck: 'nullValues',
  duplicateCount: 'duplicateValues',
  validValues: 'invalidValues',
  countCheck: 'rowCount',
};
const NUMBER = { kind: 'double' } as const;

/** Reads one entry of `quality`. A rule in words is no check. */
export function readRule(site: Site, rule: Rule): Draft | undefined {
  const type = rule.type ?? (rule.query === undefined ? 'library' : 'sql');
  // A dash too many makes a rule of its own of the lines that follow it.
  const isRemnant = Object.keys(rule).join() === 'severity';
  const isInWords =
    !isRemnant && !Object.keys(rule).some((key) => /^(type|metric|rule|query|arguments|unit|must.*)$/.test(key));
  if (type === 'text' || isInWords) return undefined;
  const skipped = (reason: string): Draft => ({ measure: { metric: 'none', reason, isFault: false } });
  if (type === 'custom') return skipped(`it is a rule for ${rule.engine ?? 'another tool'}`);
  const expectations = readExpectations(site, rule, type === 'sql');
  if (type === 'sql') {
    if (typeof rule.query !== 'string') throw new Unusable('it has no query');
    if (expectations.length === 0) throw new Unusable('it has no operator, such as mustBe');
    return { measure: { metric: 'sql', query: rule.query, subject: site.subject }, expectations };
  }
  if (type !== 'library') throw new Unusable(`its type is ${type}; ${didYouMean(String(type), ['library', 'sql'])}`);
  const metric = String(rule.metric ?? FORMER_NAMES[String(rule.rule)] ?? rule.rule);
  if (rule.metric === undefined && rule.rule && !METRICS.includes(metric)) return skipped(`das has no rule ${metric}`);
  const unit = String(rule.unit ?? 'rows').toLowerCase();
  if (!/^(rows?|percent|%)$/.test(unit)) throw new Unusable(`its unit is ${unit}, and must be rows or percent`);
  const measure = readMeasure(site, rule, metric);
  if (metric === 'rowCount' && expectations.length === 0) throw new Unusable('it has no operator, such as mustBe');
  return { measure, percent: !unit.startsWith('row'), expectations: expectations.length ? expectations : undefined };
}

function readExpectations({ file, path }: Site, rule: Rule, takesAnyValue: boolean): Expectation[] {
  const known = Object.keys(OPERATORS) as Expectation['operator'][];
  return Object.keys(rule).flatMap((key) => {
    const operator = known.find((name) => name === key);
    if (!operator && (/^must/i.test(key) || known.some((name) => isSlipOf(key, name))))
      throw new Unusable(`${key} is no operator; ${didYouMean(key, known)}`);
    if (!operator) return [];
    const isRange = operator.endsWith('Between');
    const given = [rule[key]].flat();
    const bounds = given.map((bound, index) =>
      typeof bound === 'boolean'
        ? String(Number(bound))
        : file.spelling([...path, key, ...(isRange ? [index] : [])], bound),
    );
    const mayBeText = takesAnyValue && ['mustBe', 'mustNotBe'].includes(operator);
    if (bounds.length !== (isRange ? 2 : 1) || !bounds.every((bound) => mayBeText || isComparable(bound, NUMBER)))
      throw new Unusable(`${key} takes ${isRange ? 'a list of two numbers' : 'a number'}`);
    return { operator, bounds: bounds.sort((a, b) => Number(a) - Number(b)) as Expectation['bounds'] };
  });
}

function readMeasure(site: Site, rule: Rule, metric: string): Measure {
  if (!METRICS.includes(metric))
    throw new Unusable(
      `${rule.metric === undefined ? 'it has no metric' : `${metric} is no metric`}; ${didYouMean(metric, METRICS)}`,
    );
  // With an argument passed over, the rule would count something else, and might pass.
  const taken = ARGUMENTS[metric] ?? [];
  const stray = Object.keys(Object(rule.arguments)).find((name) => !taken.includes(name));
  if (stray !== undefined)
    throw new Unusable(`${metric} has no argument ${stray}${taken.length ? `; ${didYouMean(stray, taken)}` : ''}`);
  if (metric === 'rowCount') return { metric };
  // ODCS 3.0 has the arguments beside the rule.
  const argument = (name: string): [unknown, Path] => {
    const inner = (rule.arguments as Rule | null | undefined)?.[name];
    return inner === undefined ? [rule[name], [...site.path, name]] : [inner, [...site.path, 'arguments', name]];
  };
  const texts = (name: string) => {
    const [given, path] = argument(name);
    if (given === undefined) return undefined;
    if (!Array.isArray(given)) throw new Unusable(`${name} must be a list`);
    return given.flatMap((value, index) => (value === null ? [] : site.file.spelling([...path, index], value)));
  };
  const { subject } = site;
  if (metric === 'duplicateValues') {
    const named = texts('properties')?.map((name) => columnAt(site, name));
    const all = site.columns.map((column) => column.subject);
    return { metric, subjects: named?.length ? named : subject ? [subject] : all };
  }
  if (!subject) throw new Unusable(`${metric} belongs under a property`);
  if (metric === 'nullValues') return { metric, subject };
  if (metric === 'missingValues')
    return { metric, subject, values: (texts('missingValues') ?? ['']).filter((text) => canBe(subject, text)) };
  const [values, [pattern]] = [texts('validValues'), argument('pattern')];
  if (!values && typeof pattern !== 'string') throw new Unusable('it needs arguments.validValues or arguments.pattern');
  const misfit = values?.find((text) => !canBe(subject, text));
  if (misfit !== undefined) throw new Unusable(`the valid value "${misfit}" is no ${typeName(subject.column.type)}`);
  return { metric: 'invalidValues', subject, values, pattern: typeof pattern === 'string' ? pattern : undefined };
}

function canBe({ column: { type } }: Subject, text: string): boolean {
  if (type.kind === 'boolean') return /^(true|false)$/i.test(text);
  if (type.kind === 'uuid') return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
  return !(isNumeric(type) || isDated(type) || type.kind === 'time') || isComparable(text, type);
}
