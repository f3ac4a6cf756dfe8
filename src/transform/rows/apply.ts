import { isNested, parseType, typeName } from '../../model/column-type.ts';
import type { Column } from '../../model/contract.ts';
import { identifier, literal } from '../../model/sql.ts';
import { withQuotedNumbers } from '../../promote/json-text.ts';
import type { Site } from '../build.ts';
import { exactText, type Given, isNestedType } from '../columns.ts';
import type { Untyped } from '../conform.ts';
import type { Model } from '../model.ts';
import { type Input, openSandbox } from './sandbox.ts';

const BATCHES = 'temp."#batches"';
const [BATCH_BYTES, BATCH_ROWS] = [2 ** 19, 2048];

/** A type is given as a JavaScript number only if every value of it is one. */
function kindOf(type: string): Input['kind'] {
  if (/^(U?(TINYINT|SMALLINT|INTEGER)|FLOAT|DOUBLE)$/.test(type)) return 'number';
  if (/^(U?(BIGINT|HUGEINT)|BIGNUM)$/.test(type)) return 'bigint';
  return type === 'BOOLEAN' ? 'boolean' : isNestedType(type) && parseType(type) ? 'nested' : 'text';
}

/** Passes a model's input through its function, into the temporary table `results`. */
export async function applyRowFunction(
  { warehouse, onProgress }: Site,
  model: Model,
  given: Given[],
  wanted: Column[],
  results: string,
): Promise<Untyped> {
  const run = await openSandbox(
    model,
    given.map(({ name, type }) => ({ name, kind: kindOf(type) })),
    wanted.map(({ name, type }) => ({
      name,
      isFloat: /\b(float|double)\b/.test(typeName(type)),
      isNested: isNested(type),
    })),
  );
  const texts = given.map((column) => {
    const text = exactText(column, identifier(column.name));
    return kindOf(column.type) === 'nested' ? withQuotedNumbers(text) : text;
  });
  // Sorted, so that a function which remembers earlier rows gives the same result every time.
  await warehouse.run(`
    CREATE TEMP TABLE ${BATCHES} AS
    SELECT count(*) OVER upto AS nth, "#line",
      (sum(greatest(strlen("#line"), ${BATCH_BYTES / BATCH_ROWS})) OVER upto // ${BATCH_BYTES})::BIGINT AS batch
    FROM (SELECT *, to_json([${texts.join(', ')}])::VARCHAR AS "#line" FROM (${model.query})) AS input
    WINDOW upto AS (ORDER BY ${given.map(({ name }) => `input.${identifier(name)}`).join(', ')} ROWS UNBOUNDED PRECEDING)`);
  await warehouse.run(`CREATE TEMP TABLE ${results} (texts VARCHAR[])`);
  const batches = await warehouse.rows(`SELECT batch, max(nth) AS last FROM ${BATCHES} GROUP BY batch ORDER BY batch`);
  for (const { batch, last } of batches) {
    const [{ lines = '' } = {}] = await warehouse.rows<{ lines?: string }>(
      `SELECT string_agg("#line", ',' ORDER BY nth) AS lines FROM ${BATCHES} WHERE batch = ${batch}`,
    );
    await warehouse.run(
      `INSERT INTO ${results} SELECT unnest(from_json(${literal(run(`[${lines}]`))}, '[["VARCHAR"]]'))`,
    );
    onProgress?.({ type: 'transform', resource: model.id, rows: Number(last) });
  }
  await warehouse.run(`DROP TABLE ${BATCHES}`);
  const columns = [...wanted.map(({ name }) => name), '#row'].map(
    (name, index) => `texts[${index + 1}] AS ${identifier(name)}`,
  );
  return {
    query: `SELECT ${columns.join(', ')} FROM ${results}`,
    given: wanted.map(({ name }) => ({ name, type: 'VARCHAR' })),
    label: `'row ' || "#row"`,
  };
}
