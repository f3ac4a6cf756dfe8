import { parseType, typeName } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { grouped } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import { identifier, literal } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { textOf, typedValue } from '../promote/convert.ts';
import { anyOf, list } from '../promote/expression.ts';
import { holdsParts } from '../promote/nested-syntax.ts';
import { faultOf, nestedRules, readColumn, readNested, withSteps } from '../promote/nested-value.ts';
import { textColumn } from '../promote/projection.ts';
import { countWhere, tally } from '../promote/promotion.ts';
import { type Rule, rulesOf } from '../promote/rules.ts';
import { exactText, type Given, named } from './columns.ts';
import type { Model } from './model.ts';

const SHOWN_ROWS = 5;

/** Rows that are yet to be held to their types. */
export interface Untyped {
  query: string;
  given: Given[];
  /** SQL that names a row in a message. */
  label?: string;
}

/**
 * Gives the query of the rows in the wanted types, by the conversions that promote uses. It fails if a row does not
 * fit, and so does the query, should a view meet such a row later.
 */
export async function conform(warehouse: Warehouse, model: Model, untyped: Untyped, wanted: Column[]): Promise<string> {
  const readings = wanted.map((column) => reading(column, named(untyped.given, column.name) as Given));
  const keys = model.contract?.key ?? [];
  const rules = wanted.flatMap((column) => [
    ...nestedRules(column),
    ...rulesOf({ ...column, required: column.required || keys.includes(column) }, '', textColumn(column), {}),
  ]);
  const steps = readings.flatMap(({ parts }) => parts);
  // The model's own SQL comes first, so that an error's line is the file's.
  const typed = `(WITH "#given" AS (${untyped.query}),
  "#texts" AS (SELECT ${list([...readings.flatMap(({ texts }) => texts), `${untyped.label ?? labelOf(model)} AS "#label"`])} FROM "#given")
  SELECT *, ${list(readings.map(({ value }) => value))} FROM ${withSteps('"#texts"', steps)})`;
  const broken = anyOf(rules.map((rule) => rule.broken));

  const { total, bad } = await tally(warehouse, { total: 'count(*)', bad: countWhere(broken) }, typed);
  if (bad > 0) {
    const details = await samples(warehouse, model, `${typed} WHERE ${broken}`, rules);
    throw failure(
      'violations',
      `${grouped(bad)} of ${grouped(total)} rows ${bad === 1 ? 'breaks' : 'break'} the contract`,
      {
        place: model.contract?.file ?? model.settings.columns?.place ?? model.file,
        details: bad > details.length ? [...details, `and ${grouped(bad - details.length)} more`] : details,
        help: `no value is rounded or cut unless ${model.file} does it: convert it there, or declare a type that holds it`,
      },
    );
  }
  const refusal = literal(`a row of ${model.id} breaks its contract; \`das transform ${model.id}\` names it`);
  return `SELECT ${wanted.map(({ name }) => identifier(name)).join(', ')} FROM ${typed}
  WHERE CASE WHEN ${broken} THEN error(${refusal}) ELSE true END`;
}

function reading(column: Column, given: Given) {
  const [source, text, name] = [identifier(given.name), textColumn(column), identifier(column.name)];
  const type = parseType(given.type);
  const isText = given.type === 'VARCHAR';
  const isTidied = isText && (column.reading.trim || column.reading.nullValues.length > 0);
  if (type && typeName(type) === typeName(column.type) && !isTidied && !holdsParts(column))
    return { texts: [`${source} AS ${text}`], parts: [], value: `${text} AS ${name}` };
  // A decimal mark or a date format is about text, and not about a true number or date.
  const own = isText ? column : { ...column, reading: { ...column.reading, decimalMark: undefined, formats: [] } };
  const texts = [`${textOf(exactText(given, source), own, 'sql')} AS ${text}`];
  if (!holdsParts(column)) return { texts, parts: [], value: `${typedValue(text, own, 'sql')} AS ${name}` };
  const parts = readNested(text, own, 'sql', false);
  return { texts, parts, value: `struct_extract(${readColumn(column)}, 'value') AS ${name}` };
}

function labelOf({ contract, classified }: Model): string {
  const pairs = (classified ? [] : (contract?.key ?? [])).map(
    ({ name }) => `${literal(`${name}=`)} || ${identifier(name)}::VARCHAR`,
  );
  return pairs.length ? `concat_ws(', ', ${pairs.join(', ')})` : "''";
}

async function samples(warehouse: Warehouse, { classified }: Model, from: string, rules: Rule[]): Promise<string[]> {
  const cases = rules.map(({ broken, within, column, reason }) => {
    const value = within ? `${faultOf(within)}[3]` : textColumn(column);
    const shown = `CASE WHEN ${value} IS NOT NULL THEN ${classified ? "'(hidden)'" : `to_json(left(${value}::VARCHAR, 60))::VARCHAR`} || ' ' END`;
    return `WHEN ${broken} THEN concat(nullif("#label", '') || '  ', ${literal(`${column.name}  `)}, ${shown}, ${literal(reason)})`;
  });
  const rows = await warehouse.rows<{ fault: string }>(
    `SELECT CASE ${cases.join('\n')} END AS fault FROM ${from} ORDER BY 1 LIMIT ${SHOWN_ROWS}`,
  );
  return rows.map(({ fault }) => fault);
}
