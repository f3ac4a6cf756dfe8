import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { literal } from '../../src/model/sql.ts';
import { textOf, typedValue } from '../../src/promote/convert.ts';
import { rowEncoding } from '../../src/promote/row-hash.ts';
import { rulesOf } from '../../src/promote/rules.ts';
import { onSpark } from '../../src/spark/engine.ts';
import { adapter } from '../../src/targets/duckdb/target.ts';
import { columnOf } from '../../test/support/values.js';
import { ON_SPARK, SPARK_ENVIRONMENT } from './spark.js';

/** What promote makes of one case's texts. A value shows as the text that is hashed, which no other value has. */
function judging({ column: definition, encoding = 'text' }, index) {
  const column = columnOf(definition);
  const broken = rulesOf(column, 'landed', 'text', {}).map(
    (rule) => `CASE WHEN ${rule.broken} THEN ${literal(rule.reason)} END`,
  );
  return `SELECT nth, landed, text, ${rowEncoding([column])} AS value, concat_ws('; ', ${[...broken, 'NULL']}) AS verdict
    FROM (SELECT *, ${typedValue('text', column, encoding)} AS v
      FROM (SELECT *, ${textOf('landed', column, encoding)} AS text FROM "#incoming" WHERE nth = ${index}))`;
}

/** An empty DuckDB, and one Spark session beside it. */
export async function bothEngines() {
  const folder = mkdtempSync(join(tmpdir(), 'das-test-'));
  const duckdb = await adapter.open({ database: join(folder, 'values.duckdb') });
  const spark = onSpark(duckdb, [], {
    master: ON_SPARK.master,
    conf: ON_SPARK.sparkConf,
    submit: join(SPARK_ENVIRONMENT.SPARK_HOME, 'bin/spark-submit'),
    environment: { ...process.env, ...SPARK_ENVIRONMENT },
  });
  const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();
  /** Runs a query on each engine, over `#incoming (nth, landed)`, which holds each list of texts under its number. */
  async function answers(lists, query) {
    const rows = lists.flatMap((texts, nth) => texts.map((text) => `(${nth}, ${literal(text)}::VARCHAR)`));
    const table = duckdb.qualify('main', 'texts');
    await spark.run(`CREATE OR REPLACE TABLE ${table} AS FROM (VALUES ${rows}) AS given(nth, landed)`);
    // Only Spark knows this view, so DuckDB cannot answer in its place.
    await spark.run(`CREATE OR REPLACE TEMP VIEW "#incoming" AS FROM ${table}`);
    const expected = await duckdb.rows(query.replaceAll('"#incoming"', table));
    return { duckdb: sorted(expected), spark: sorted(await spark.rows(query)) };
  }
  return {
    answers,
    /** Each case is `{ column, texts, encoding }`. All go through Spark in one job. */
    judge: (cases) =>
      answers(
        cases.map(({ texts }) => texts),
        cases.map(judging).join(' UNION ALL '),
      ),
    async close() {
      await spark.close();
      await duckdb.close();
      rmSync(folder, { recursive: true });
    },
  };
}
