// Serves ready-made pages from a process of its own, so that a run's time is das's and not the server's.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TYPES } from './data.js';

const SELF = fileURLToPath(import.meta.url);
export const PAGE_ROWS = 1000;

/** Cuts the bench's orders into files that each hold one page's JSON list: 0.json, 1.json and so on. */
export async function writePages(bench, rows) {
  const folder = join(bench.folder, `pages-${rows}`);
  if (!existsSync(folder)) execFileSync(process.execPath, [SELF, 'write', folder, await bench.csv(rows)]);
  return folder;
}

/**
 * `answers` is the URL of a module whose `answer(url, { rows, pages, page })` gives the pieces of a body, or nothing
 * for a 404. `page(index)` gives a page's JSON list, which past the end is empty.
 */
export async function servePages(bench, rows, answers) {
  const child = fork(SELF, ['serve', await writePages(bench, rows), rows, answers]);
  const [port] = await once(child, 'message');
  return { url: `http://127.0.0.1:${port}`, stop: () => child.kill() };
}

async function write(folder, csv) {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  const connection = await (await DuckDBInstance.create()).connect();
  const columns = Object.entries(TYPES).map(([name, type]) => `${name}: '${type}'`);
  const reader = await connection.runAndReadAll(
    `SELECT to_json(list(orders ORDER BY id))::VARCHAR
     FROM read_csv($csv, header = true, columns = {${columns}}) AS orders
     GROUP BY (id - 1) // ${PAGE_ROWS} ORDER BY min(id)`,
    { csv },
  );
  mkdirSync(folder);
  for (const [index, [json]] of reader.getRows().entries())
    writeFileSync(join(folder, `${index}.json`), json.replace(/(\d{4}-\d\d-\d\d) /g, '$1T'));
}

async function serve(folder, rows, answers) {
  const { answer } = await import(answers);
  const pages = Math.ceil(rows / PAGE_ROWS);
  const page = (index) => (index < pages ? readFileSync(join(folder, `${index}.json`)) : '[]');
  const server = createServer((request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const pieces = answer(url, { rows: Number(rows), pages, page });
    response.writeHead(pieces ? 200 : 404, { 'content-type': 'application/json' });
    for (const piece of pieces ?? []) response.write(piece);
    response.end();
  });
  server.listen(0, '127.0.0.1', () => process.send(server.address().port));
  process.on('disconnect', () => process.exit());
}

// Not awaited, as the module with the answers imports this one.
if (process.argv[1] === SELF) void { write, serve }[process.argv[2]](...process.argv.slice(3));
