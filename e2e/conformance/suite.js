import { afterAll, beforeAll, test } from 'vitest';
import { changes } from './changes.js';
import { disturbances } from './disturbances.js';
import { reading } from './reading.js';
import { values } from './values.js';

/**
 * Tests one kind of database. Each file in engines/ gives one, as its default export:
 *
 * - `name`, and `unavailable` with a reason where there is no server;
 * - `lacks`: for each of `query`, `dateSlices`, `checksum`, `writer`, `backend` and `extremes` that it cannot do, why;
 * - `extremes`: `[source type, physicalType, ...[value in the source's language, its text in the warehouse]]` each;
 * - `jsonType`, where bootstrap looks inside columns of that type;
 * - `fields`: the source's names for columns of the orders, where they differ;
 * - `start()`, which gives `{ newDatabase(), stop() }`, and `chinook()` if Chinook's authors publish it for this kind.
 *
 * sql-database.js shows what a database must offer, and makes one from a way to run SQL.
 */
export function conforms(engine) {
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
}
