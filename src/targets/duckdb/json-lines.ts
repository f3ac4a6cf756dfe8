import { createReadStream } from 'node:fs';
import { exactPath, literal } from '../../model/sql.ts';
import type { Engine } from '../../model/warehouse.ts';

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
export function readJson(path: string, format: 'array' | 'newline_delimited', longest = LINE_BYTES): string {
  return `read_json_objects(${exactPath(path)}, format = '${format}', hive_partitioning = false, maximum_object_size = ${longest})`;
}

/** The lines of a file that `writeJson` wrote, in batches of about so many bytes. */
export async function* linesOf(path: string, bytes: number): AsyncGenerator<string[]> {
  let rest = '';
  for await (const text of createReadStream(path, { encoding: 'utf8', highWaterMark: bytes })) {
    const lines: string[] = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    if (lines.length > 0) yield lines;
  }
}
