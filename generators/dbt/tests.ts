import type { Check } from '../../src/model/check.ts';
import { plainName } from '../names.ts';
import type { ForeignKey, Relation } from '../relations.ts';
import type { Dialect } from '../sql/dialect.ts';
import { modelColumn, modelOf } from './staging.ts';
import { checkQuery, duplicatesQuery, orphansQuery, skipsEmpty, subjectsOf } from './test-queries.ts';

export interface Tests {
  /** dbt's own tests, by column and then by what makes one distinct. */
  generic: Map<string, Map<string, unknown>>;
  singular: { stem: string; sql: string }[];
  /** The names of the checks that have no test. */
  untested: string[];
}

const GENERIC: Record<string, string> = { nullValues: 'not_null', duplicateValues: 'unique' };

const severityOf = (check?: Check) => (check?.severity === 'warning' ? 'warn' : 'error');
const allowsNone = ({ expectations }: Check) =>
  expectations.every(({ operator, bounds }) => operator === 'mustBe' && Number(bounds[0]) === 0);

/** dbt's own tests where one says the same as the contract, and otherwise a query. */
export function testsOf(dialect: Dialect, relation: Relation, foreignKeys: ForeignKey[], siblings: Relation[]): Tests {
  const tests: Tests = { generic: new Map(), singular: [], untested: [] };
  const generic = (column: string, name: string, check?: Check, given?: object) => {
    const config = severityOf(check) === 'warn' ? { severity: 'warn' } : undefined;
    const own = tests.generic.get(column) ?? new Map();
    const identity = name + JSON.stringify(given);
    if (!config || !own.has(identity))
      own.set(identity, given || config ? { [name]: { arguments: given, config } } : name);
    tests.generic.set(column, own);
  };
  const singular = (name: string, query: string, check?: Check) => {
    let stem = plainName(name, 60);
    while (tests.singular.some((other) => other.stem === stem)) stem += '_';
    tests.singular.push({ stem, sql: `{{ config(severity='${severityOf(check)}') }}\n${query}` });
  };

  for (const { name, required } of relation.columns) if (required) generic(name, 'not_null');
  const [first, second] = relation.key;
  if (second) singular('_key', duplicatesQuery(dialect, relation));
  else if (first) generic(first.name, 'unique');

  for (const foreignKey of foreignKeys) {
    const {
      columns: [column, more],
      targets: [target],
      to,
      check,
    } = foreignKey;
    if (more || !column || !target || skipsEmpty(foreignKey, column))
      singular(check?.name ?? '_parent', orphansQuery(dialect, foreignKey), check);
    else generic(column.name, 'relationships', check, { to: modelOf(to), field: modelColumn(dialect, target.name) });
  }
  for (const check of relation.checks) {
    if (check === freshnessCheck(relation) || foreignKeys.some((foreignKey) => foreignKey.check === check)) continue;
    const [column, ...deeper] = subjectsOf(check.measure).flatMap(({ steps }) => steps);
    const builtIn = GENERIC[check.measure.metric];
    const query = checkQuery(dialect, relation, check, siblings);
    if (builtIn && column && deeper.length === 0 && allowsNone(check)) generic(column, builtIn, check);
    else if (query) singular(check.name, query, check);
    else tests.untested.push(check.name);
  }
  return tests;
}

/** A source has one freshness, and it needs a column: a load that changes nothing leaves no trace in the table. */
export function freshnessCheck({ checks }: Relation): Check | undefined {
  return checks.find(({ measure }) => measure.metric === 'latency' && measure.subject?.steps.length === 1);
}
