import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { changes } from './conformance/changes.js';
import { disturbances } from './conformance/disturbances.js';
import { reading } from './conformance/reading.js';
import { values } from './conformance/values.js';

/**
 * Every file in conformance/engines gives one kind of database, as its default export:
 *
 * - `name`, and `unavailable` with a reason where there is no server;
 * - `lacks`: for each of `query`, `dateSlices`, `checksum`, `writer`, `backend` and `extremes` that it cannot do, why;
 * - `extremes`: `[source type, physicalType, ...[value in the source's language, its text in the warehouse]]` each;
 * - `fields`: the source's names for columns of the orders, where they differ;
 * - `start()`, which gives `{ newDatabase(), stop() }`, and `chinook()` if Chinook's authors publish it for this kind.
 *
 * conformance/sql-database.js shows what a database must offer, and makes one from a way to run SQL.
 */
const folder = new URL('conformance/engines/', import.meta.url);
const engines = await Promise.all(
  readdirSync(folder).map(async (file) => (await import(new URL(file, folder))).default),
);

describe.each(engines)('$name', (engine) => {
  const server = {};
  beforeAll(async () => void (engine.unavailable || Object.assign(server, await engine.start())));
  afterAll(() => server.stop?.());

  const check = (title, needs, body) =>
    test(title, (context) => {
      const reason = engine.unavailable ?? needs.map((need) => engine.lacks?.[need]).find(Boolean);
      context.skip(Boolean(reason), reason);
      return body(context);
    });
  for (const part of [values, changes, reading, disturbances]) part({ engine, server, check });
});
