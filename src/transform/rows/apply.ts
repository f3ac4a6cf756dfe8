import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isNested, parseType, typeName } from '../../model/column-type.ts';
import type { Column } from '../../model/contract.ts';
import { stopIfAborted } from '../../model/problem.ts';
import { identifier } from '../../model/sql.ts';
import { withQuotedNumbers } from '../../promote/json-text.ts';
import { scratchFolder } from '../../stores/scratch-folder.ts';
import { linesOf, readJson, writeJson } from '../../targets/duckdb/json-lines.ts';
import type { Site } from '../build.ts';
import { exactText, type Given, isNestedType } from '../columns.ts';
import type { Untyped } from '../conform.ts';
import type { Model } from '../model.ts';
import type { Input } from './driver.ts';
import { openSandbox } from './sandbox.ts';

const [BATCH_BYTES, BATCH_ROWS] = [2 ** 19, 2048];

/** A type is given as a JavaScript number only if every value of it is one. */
function kindOf(type: string): Input['kind'] {
  if (/^(U?(TINYINT|SMALLINT|INTEGER)|FLOAT|DOUBLE)$/.test(type)) return 'number';
  if (/^(U?(BIGINT|HUGEINT)|BIGNUM)$/.test(type)) return 'bigint';
  return type === 'BOOLEAN' ? 'boolean' : isNestedType(type) && parseType(type) ? 'nested' : 'text';
}

/** Passes a model's input through its function, into the temporary table `results`. */
export async function applyRowFunction(
  { warehouse, signal, onProgress }: Site,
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
  const { path: folder, remove } = scratchFolder();
  const [input, output] = [join(folder, 'input.jsonl'), join(folder, 'output.jsonl')];
  try {
    // Sorted, so that a function which remembers earlier rows gives the same result every time.
    const sorted = `(${model.query}) AS input ORDER BY ${given.map(({ name }) => `input.${identifier(name)}`)}`;
    await writeJson(warehouse, input, `to_json([${texts}])`, sorted);
    let [rows, longest] = [0, 0];
    writeFileSync(output, '');
    for await (const lines of linesOf(input, BATCH_BYTES)) {
      while (lines.length > 0) {
        stopIfAborted(signal);
        const batch = lines.splice(0, BATCH_ROWS).map((line) => line.slice(1, -1));
        const lists = Buffer.from(`${run(`[${batch}]`)}\n`);
        appendFileSync(output, lists);
        [rows, longest] = [rows + batch.length, Math.max(longest, lists.length)];
        onProgress?.({ type: 'transform', resource: model.id, rows });
      }
    }
    const columns = [...wanted.map(({ name }) => name), '#row'].map(
      (name, index) => `unnest("#lists"[${index + 1}]) AS ${identifier(name)}`,
    );
    const batches = readJson(output, 'newline_delimited', longest + 1024);
    await warehouse.run(`CREATE TEMP TABLE ${results} AS
      SELECT ${columns} FROM (SELECT from_json(json, '[["VARCHAR"]]') AS "#lists" FROM ${batches})`);
  } finally {
    remove();
  }
  return {
    query: `FROM ${results}`,
    given: wanted.map(({ name }) => ({ name, type: 'VARCHAR' })),
    label: `'row ' || "#row"`,
  };
}
