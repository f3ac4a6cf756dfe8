import type { Check, Expectation, Measure, Subject } from '../../src/model/check.ts';
import { isNumeric } from '../../src/model/column-type.ts';
import type { Column } from '../../src/model/contract.ts';
import { fillPlaceholders } from '../../src/model/rule-placeholders.ts';
import { literal } from '../../src/model/sql.ts';
import type { ForeignKey, Relation } from '../relations.ts';
import type { Dialect } from '../sql/dialect.ts';
import { currentOf, inert, modelColumn, modelOf, sourceColumn } from './staging.ts';

const COMPARISONS: Record<Expectation['operator'], (value: string, low: string, high?: string) => string> = {
  mustBe: (value, bound) => `${value} = ${bound}`,
  mustNotBe: (value, bound) => `${value} <> ${bound}`,
  mustBeGreaterThan: (value, bound) => `${value} > ${bound}`,
  mustBeGreaterOrEqualTo: (value, bound) => `${value} >= ${bound}`,
  mustBeLessThan: (value, bound) => `${value} < ${bound}`,
  mustBeLessOrEqualTo: (value, bound) => `${value} <= ${bound}`,
  mustBeBetween: (value, low, high) => `${value} > ${low} AND ${value} < ${high}`,
  mustNotBeBetween: (value, low, high) => `(${value} <= ${low} OR ${value} >= ${high})`,
};

export const subjectsOf = (measure: Measure): Subject[] =>
  'subjects' in measure ? measure.subjects : 'subject' in measure && measure.subject ? [measure.subject] : [];

export function duplicatesQuery(dialect: Dialect, relation: Relation): string {
  const key = relation.key.map(({ name }) => modelColumn(dialect, name)).join(', ');
  return `SELECT ${key}\nFROM {{ ${modelOf(relation)} }}\nGROUP BY ${key}\nHAVING count(*) > 1\n`;
}

/** To a relationship, the empty text is no reference. To a child table, it is a key like any other. */
export const skipsEmpty = ({ check }: ForeignKey, { type }: Column) => check !== undefined && type.kind === 'text';

export function orphansQuery(dialect: Dialect, foreignKey: ForeignKey): string {
  const { from, columns, to, targets } = foreignKey;
  const own = columns.map(({ name }) => `child.${modelColumn(dialect, name)}`);
  const same = targets.map(({ name }, index) => `parent.${modelColumn(dialect, name)} = ${own[index]}`);
  const refers = columns.map(
    (column, index) => `${own[index]} ${skipsEmpty(foreignKey, column) ? "<> ''" : 'IS NOT NULL'}`,
  );
  return `SELECT child.*
FROM {{ ${modelOf(from)} }} AS child
WHERE ${refers.join(' AND ')}
  AND NOT EXISTS (SELECT 1 FROM {{ ${modelOf(to)} }} AS parent WHERE ${same.join(' AND ')})
`;
}

/** A query that gives a row if the check fails. Undefined if this engine cannot be asked the same. */
export function checkQuery(dialect: Dialect, relation: Relation, check: Check, siblings: Relation[]) {
  const { measure, percent, expectations } = check;
  if (subjectsOf(measure).some(({ steps }) => steps.length > 1)) return undefined;
  const rows = `{{ ${modelOf(relation)} }}`;
  const count =
    measure.metric === 'sql' ? usersQuery(dialect, relation, measure, siblings) : countQuery(dialect, measure, rows);
  if (!count) return undefined;
  const observed = percent ? `coalesce(100.0 * observed / nullif((SELECT count(*) FROM ${rows}), 0), 0)` : 'observed';
  const holds = expectations.map(({ operator, bounds: [low, high] }) =>
    COMPARISONS[operator](observed, Number.isNaN(Number(low || 'x')) ? inert(literal(low)) : low, high),
  );
  return `SELECT observed\nFROM (\n  ${count}\n) AS measured\nWHERE observed IS NULL OR NOT (${holds.join(' AND ')})\n`;
}

function countQuery(dialect: Dialect, measure: Measure, rows: string): string | undefined {
  const subjects = subjectsOf(measure);
  const values = subjects.map(({ steps }) => modelColumn(dialect, steps[0]));
  const [value = ''] = values;
  const text = (given: string) => inert((dialect.literal ?? literal)(given));
  const isNumber = subjects.some(({ column }) => isNumeric(column.type));
  const among = (texts: string[]) =>
    texts.length ? `${value} IN (${(isNumber ? texts : texts.map(text)).join(', ')})` : '1 = 0';
  const where = (condition: string) => `SELECT count(*) AS observed FROM ${rows} WHERE ${condition}`;
  switch (measure.metric) {
    case 'rowCount':
      return `SELECT count(*) AS observed FROM ${rows}`;
    case 'nullValues':
      return where(`${value} IS NULL`);
    case 'missingValues':
      return where(`${value} IS NULL OR ${among(measure.values)}`);
    case 'invalidValues': {
      const matches = measure.pattern === undefined ? '' : dialect.matches?.(value, text(measure.pattern));
      if (matches === undefined) return undefined;
      const valid = [measure.values && among(measure.values), matches].filter(Boolean).join(' AND ');
      return where(`${value} IS NOT NULL AND NOT (${valid})`);
    }
    case 'duplicateValues': {
      const some = values.map((one) => `${one} IS NOT NULL`).join(' OR ');
      return `SELECT coalesce(sum(copies - 1), 0) AS observed
  FROM (SELECT count(*) AS copies FROM ${rows} WHERE ${some} GROUP BY ${values.join(', ')}) AS grouped`;
    }
    default:
      return undefined;
  }
}

/** A rule is DuckDB's SQL, in which the bare name of a table stands for its current rows. */
function usersQuery(
  dialect: Dialect,
  relation: Relation,
  rule: Extract<Measure, { metric: 'sql' }>,
  siblings: Relation[],
) {
  if (!dialect.isDuckDb) return undefined;
  const { quote } = dialect;
  const property = rule.subject && quote(rule.subject.steps[0]);
  const query = fillPlaceholders(rule.query, {
    schema: quote(relation.schema),
    table: quote(relation.table),
    property,
  });
  const named = siblings.filter(
    (other) => other === relation || query.toLowerCase().includes(other.table.toLowerCase()),
  );
  const tables = named.map((one) => `${sourceColumn(dialect, one.table)} AS (FROM {{ ${currentOf(one)} }})`);
  return `WITH ${tables.join(',\n    ')}\n  FROM (\n${inert(query.replace(/[\s;]+$/, ''))}\n  ) AS answer(observed)`;
}
