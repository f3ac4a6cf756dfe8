import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { serve } from './http-server.js';
import { project } from './project.js';

export const SOURCE = 'contracts/shop/_source.yml';

export const numbered = (count, from = 1) =>
  Array.from({ length: count }, (_, index) => ({ id: from + index, name: `item ${from + index}` }));

/** A workspace whose source `shop` is a local server, with the contract `items`. Faults are not tried again. */
export async function restShop(answer, { endpoint, columns, contract, settings, source, env, tls } = {}) {
  const server = await serve(answer, tls);
  const shop = project({ url: `${server.url}/api`, type: 'openapi', env, ...source?.(server.url) });
  const set = (more) => shop.write(SOURCE, stringify({ ...parse(shop.read(SOURCE)), ...more }));
  set({ retries: 0, ...settings });
  shop.contract('items', columns ?? { id: 'bigint', name: 'varchar' }, {
    key: ['id'],
    endpoint: { path: '/items', ...endpoint },
    ...contract,
  });
  return {
    ...shop,
    ...server,
    set,
    ids: async () => (await shop.sql('SELECT id::INTEGER FROM das_shop.items__current ORDER BY 1')).flat(),
    /** Ingests, and expects no problem. */
    async load(options) {
      const report = await shop.ingest(options);
      expect(problemsIn(report)).toEqual([]);
      return report;
    },
    /** Ingests, expects exit 5 with nothing promoted, and gives the problem as one text. */
    async refusal(options) {
      const report = await shop.ingest(options);
      expect(problemsIn(report).map(({ code }) => code)).toEqual(['DAS501']);
      expect(report.counts?.landed ?? 0).toBe(0);
      const [{ message, details = [], help }] = problemsIn(report);
      return [message, ...details, help].join('\n');
    },
  };
}

const problemsIn = (report) => [
  ...new Set([...(report.problems ?? []), ...report.resources.flatMap(({ problems }) => problems)]),
];

/** All that is in the workspace but `.env`, unzipped. */
export function everythingWritten({ root }) {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== '.env')
    .map(({ parentPath, name }) =>
      (name.endsWith('.gz') ? gunzipSync : (bytes) => bytes)(readFileSync(join(parentPath, name))),
    )
    .join('\n');
}
