import { CONTRACT } from '../data.js';
import { servePages } from '../page-server.js';

export const TARGETS = [
  ['REST, first load', 'floor', 1.8],
  ['REST x10, first load', 'REST, first load', 11],
];

export function answer({ searchParams }, { rows, pages, page }) {
  const index = Number(searchParams.get('page') ?? 0);
  const next = index + 1 < pages ? `/orders?page=${index + 1}` : null;
  return [`{"total":${rows},"next":${JSON.stringify(next)},"data":`, page(index), '}'];
}

/** Default settings, so the time includes the second pass that confirms the first. */
const endpoint = { path: '/orders', response_path: '$.data', pagination: { type: 'next_url', next_path: 'next' } };
const contract = JSON.stringify({
  ...JSON.parse(CONTRACT),
  customProperties: [{ property: 'das.endpoint', value: endpoint }],
});

export async function prepare(bench) {
  const firstLoad = async (name, rows) => {
    const server = await servePages(bench, rows, import.meta.url);
    try {
      bench.newWorkspace(server.url, { contract, args: ['--type', 'openapi'] });
      bench.ingest(name, { landed: rows, new: rows });
    } finally {
      server.stop();
    }
  };
  return {
    round: () => firstLoad('REST, first load', bench.scaled(100_000)),
    large: () => firstLoad('REST x10, first load', bench.scaled(1_000_000)),
  };
}
