import { exactPath, literal } from '../model/sql.ts';
import type { Engine } from '../model/warehouse.ts';

/** The longest row that das reads back from text. */
const LINE_BYTES = 32 * 2 ** 20;

export const lineLimit = `max_line_size = ${LINE_BYTES}, buffer_size = ${2 * LINE_BYTES}`;

/** Writes one line of JSON for each row. `options` are more of those of COPY. */
export async function writeJson(
  engine: Engine,
  path: string,
  line: string,
  relation: string,
  options = "NEW_LINE '\\n'",
) {
  await engine.run(`COPY (SELECT ${line} FROM ${relation}) TO ${literal(path)}
    (FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER e'\\x01', COMPRESSION none, ${options})`);
}

/** A relation with each object's text, unparsed, in `json`. */
export function readJson(path: string, format: 'array' | 'newline_delimited'): string {
  return `read_json_objects(${exactPath(path)}, format = '${format}', hive_partitioning = false, maximum_object_size = ${LINE_BYTES})`;
}
