import assert from 'node:assert/strict';
import { join } from 'node:path';
import { DAS } from '../bench.js';
import { CONTRACT, TYPES } from '../data.js';
import { PAGE_ROWS, servePages } from '../page-server.js';

const BUSINESS_ONE = process.env.DAS_CORPUS && join(process.env.DAS_CORPUS, 'odata/sap-business-one.xml');

export const TARGETS = [
  ...(BUSINESS_ONE ? [['OData, bootstrap of 412 sets', 'floor', 3.5]] : []),
  ['OData, first load', 'floor', 1.8],
  ['OData x10, first load', 'OData, first load', 11],
];

const EDM = {
  bigint: 'Int64',
  integer: 'Int32',
  varchar: 'String',
  'decimal(12,2)': 'Decimal',
  'double precision': 'Double',
  boolean: 'Boolean',
  date: 'Date',
  timestamp: 'DateTimeOffset',
};
const METADATA = `<Edmx Version="4.0"><DataServices><Schema Namespace="Shop">
  <EntityType Name="Order"><Key><PropertyRef Name="id"/></Key>
    ${Object.entries(TYPES)
      .map(([name, type]) => `<Property Name="${name}" Type="Edm.${EDM[type]}"/>`)
      .join('')}</EntityType>
  <EntityContainer Name="Service"><EntitySet Name="orders" EntityType="Shop.Order"/></EntityContainer>
</Schema></DataServices></Edmx>`;

/** The ids count from 1, so each query is a range of them. */
export function answer({ pathname, searchParams: query }, { rows, page }) {
  if (pathname.endsWith('$metadata')) return [METADATA];
  const bound = (operator) => query.get('$filter')?.match(`.*id ${operator} (\\d+)`)?.[1];
  const [after, upTo] = [Number(bound('gt') ?? 0), Number(bound('le') ?? rows)];
  const start = query.get('$orderby') === 'id desc' ? upTo - 1 : after + Number(query.get('$skip') ?? 0);
  const length = Math.min(Number(query.get('$top')), upTo - start);
  const whole = page(Math.floor(start / PAGE_ROWS));
  const part = () => JSON.stringify(JSON.parse(whole).splice(start % PAGE_ROWS, length));
  const count = query.has('$count') ? `"@odata.count":${upTo - after},` : '';
  return [`{${count}"value":`, length <= 0 ? '[]' : length === PAGE_ROWS ? whole : part(), '}'];
}

export async function prepare(bench) {
  if (!BUSINESS_ONE) console.error('The OData bootstrap is skipped: it needs DAS_CORPUS.');
  const bootstrap = () => {
    bench.newWorkspace('https://erp.invalid/b1s/v2', { contract: null, args: ['--type', 'odata'] });
    const args = [DAS, 'contract', 'bootstrap', 'shop', '--spec', BUSINESS_ONE];
    assert.equal(bench.time('OData, bootstrap of 412 sets', args).stdout.match(/odcs\.yaml/g).length, 412);
  };
  const firstLoad = async (name, rows) => {
    const server = await servePages(bench, rows, import.meta.url);
    try {
      bench.newWorkspace(server.url, { contract: CONTRACT, args: ['--type', 'odata'] });
      bench.ingest(name, { landed: rows, new: rows });
    } finally {
      server.stop();
    }
  };
  return {
    async round() {
      if (BUSINESS_ONE) bootstrap();
      await firstLoad('OData, first load', bench.scaled(100_000));
    },
    large: () => firstLoad('OData x10, first load', bench.scaled(1_000_000)),
  };
}
