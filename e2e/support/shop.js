import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll } from 'vitest';
import { parseDocument } from 'yaml';
import { project } from '../../test/support/project.js';
import { compareWithSource } from './compare.js';
import { startPostgres } from './postgres.js';

/** A server that lives as long as the test file. */
export function usePostgres(options) {
  const server = {};
  beforeAll(async () => void Object.assign(server, await startPostgres(options)));
  afterAll(() => server.stop?.());
  return server;
}

let databases = 0;

/** A new database, and a workspace whose source `shop` reads it. */
export async function shopOn(server, setUp, { url = server.url, env } = {}) {
  const database = `shop${++databases}`;
  await server.createDatabase(database);
  await server.query(database, setUp);
  const shop = project({ url: url(database), env });
  const edit = (table, change) => {
    const file = `contracts/shop/${table}.odcs.yaml`;
    const document = parseDocument(shop.read(file));
    change(document);
    shop.write(file, String(document));
  };
  const setProperties = (document, path, values) => {
    const added = Object.entries(values).map(([name, value]) => ({ property: `das.${name}`, value }));
    const present = document.getIn(path)?.toJSON() ?? [];
    const kept = present.filter(({ property }) => !added.some((other) => other.property === property));
    document.setIn(path, document.createNode([...kept, ...added]));
  };
  return {
    ...shop,
    database,
    source: (sql) => server.query(database, sql),
    compare: () => compareWithSource(shop.root, server, database),
    /** Sets `das.*` properties of a contract. */
    set: (table, values) => edit(table, (document) => setProperties(document, ['customProperties'], values)),
    /** Sets ODCS keys of a column, and under `das` its own properties. */
    setColumn: (table, name, { das = {}, ...odcs }) =>
      edit(table, (document) => {
        const index = document.toJS().schema[0].properties.findIndex((column) => column.name === name);
        const path = ['schema', 0, 'properties', index];
        for (const [key, value] of Object.entries(odcs)) document.setIn([...path, key], value);
        setProperties(document, [...path, 'customProperties'], das);
      }),
  };
}

export function filesHolding(root, text) {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => (path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)).includes(text))
    .map((path) => relative(root, path));
}
