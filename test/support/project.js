import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import * as das from '../../src/index.ts';

export const BIN = fileURLToPath(new URL('../../dist/das.js', import.meta.url));

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'das-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs the built CLI. */
export function runCli(cwd, args, env = {}) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [BIN, ...args],
      { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 },
      (error, stdout, stderr) => resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

const customProperties = (values) =>
  Object.entries(values).map(([name, value]) => ({ property: `das.${name}`, value }));

/**
 * A column is a type, or `{ type, das: { trim: false }, ...ODCS keys }`.
 * `key` lists column names, and the other options are the contract's `das.*` properties.
 */
export function contractText(table, columns, { key = [], ...properties } = {}) {
  const property = ([name, column]) => {
    const { type, das: own = {}, ...odcs } = typeof column === 'string' ? { type: column } : column;
    return {
      name,
      physicalType: type,
      primaryKey: key.includes(name),
      ...odcs,
      customProperties: customProperties(own),
    };
  };
  return stringify({
    apiVersion: 'v3.1.0',
    kind: 'DataContract',
    id: table,
    version: '1.0.0',
    status: 'active',
    schema: [{ name: table, properties: Object.entries(columns).map(property) }],
    customProperties: customProperties(properties),
  });
}

/** A workspace with one source, `shop`, which reads the folder `data` unless a URL is given. */
export function project({ url = './data', env = {}, ...source } = {}) {
  const root = das.initWorkspace(scratchFolder());
  const workspace = () => das.openWorkspace(root, env);
  das.addSource(workspace(), { name: 'shop', url, ...source });
  mkdirSync(join(root, 'data'));
  const path = (name) => join(root, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  /** Gives the run's report, with its first resource's fields beside it. */
  const stage = (run) => async (options) => {
    const report = await run(workspace(), options);
    return { ...report.resources[0], ...report, notices: [...(report.resources[0]?.notices ?? []), ...report.notices] };
  };
  return {
    root,
    path,
    write,
    workspace,
    read: (name) => readFileSync(path(name), 'utf8'),
    remove: (name) => rmSync(path(name), { recursive: true }),
    removeWarehouse: () => rmSync(path('das.duckdb')),
    contract: (table, columns, options) =>
      write(`contracts/shop/${table}.odcs.yaml`, contractText(table, columns, options)),
    bootstrap: (options) => das.bootstrap(workspace(), 'shop', options),
    ingest: stage(das.ingest),
    land: stage(das.land),
    promote: stage(das.promote),
    rebuild: stage(das.rebuild),
    /** Rows as arrays. */
    sql: async (text) => (await das.query(workspace(), text)).rows,
    cli: (...args) => runCli(root, args, env),
  };
}
