import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { BIN } from './project.js';

/** Starts a Node process that ends with the test at the latest. `output` grows as it prints. */
export function startNode(cwd, args) {
  const child = spawn(process.execPath, args, { cwd });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (output[name] += text));
  let running = true;
  const ended = once(child, 'close').then(([code, signal]) => {
    running = false;
    return { code: code ?? signal, ...output };
  });
  /** Resolves when the condition holds, or the process has ended. */
  const until = async (condition) => {
    while (running && !condition()) await sleep(1);
  };
  const prints = (text) => until(() => (output.stdout + output.stderr).includes(text));
  return { child, ended, until, prints };
}

export const startCli = (cwd, ...args) => startNode(cwd, [BIN, ...args]);

export function filesBelow(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
}

export const partsBelow = (folder) => filesBelow(folder).filter((name) => name.endsWith('.jsonl.gz'));

export function flipBit(path, offset) {
  const content = readFileSync(path);
  content[offset ?? content.length >> 1] ^= 1;
  writeFileSync(path, content);
}

/** A resource's folder holds its loads' records and the parts that they list, and each load was promoted once. */
export function expectTidy(folder) {
  const files = filesBelow(folder);
  const record = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  const expected = files
    .filter((name) => name.endsWith('/manifest.json'))
    .flatMap((name) => {
      const { slices } = record(name);
      const beside = (other) => name.replace('manifest', other);
      expect(record(beside('verdict-000001')).verdict).toBe('promoted');
      const receipts = slices.map((_, index) => `slice-${String(index).padStart(6, '0')}`);
      const parts = slices.flatMap((slice) => slice.parts.map(({ key }) => key));
      return [...['plan', 'manifest', 'verdict-000001', ...receipts].map(beside), ...parts];
    });
  expect(files).toEqual(expected.sort());
}

export const ORDER_COLUMNS = { id: 'bigint', amount: 'decimal(12,2)', note: 'varchar' };

/** Each night changes, deletes and adds some rows. The notes hardly compress. */
export function ordersCsv(rows, night = 1, first = 1) {
  const lines = ['id,amount,note'];
  for (let id = first; id < first + rows; id++) {
    if (id % 50 === night) continue;
    const note = [3, 5, 7, 11, 13, 17, 19, 23].map((factor) =>
      Math.abs(Math.sin(id * factor))
        .toString(36)
        .slice(2),
    );
    lines.push(`${id},${id % 10 === 0 ? night : 0}.25,${note.join('')}`);
  }
  return `${lines.join('\n')}\n`;
}

/** A digest of every version of shop.orders, less the clock's columns, and one of its current rows. */
export function ordersDigest(shop) {
  const digest = (rows) => `SELECT count(*), sum(hash(to_json(row))) FROM (${rows}) AS row`;
  return shop.sql(`
    ${digest('SELECT * EXCLUDE (_extracted_at, _valid_from) FROM das_shop.orders')}
    UNION ALL ${digest('SELECT id, amount, note FROM das_shop.orders__current')} ORDER BY ALL`);
}
