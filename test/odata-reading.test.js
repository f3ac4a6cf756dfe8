import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { reply } from './support/http-server.js';
import { odataShop } from './support/odata-service.js';
import { project } from './support/project.js';

const GUID = 'f8fbb2d5-f683-f011-a6f5-000d3a4b6d9d';
const text = (columns) => columns.map((column) => `${column}::VARCHAR`).join();

/** All that is stored in the landing zone, as text. */
function landed(shop) {
  return readdirSync(shop.path('landing'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => (name.endsWith('.gz') ? gunzipSync : String)(readFileSync(`${parentPath}/${name}`)))
    .join('\n');
}

describe('a bootstrapped contract loads, unedited', () => {
  /** Each case is an Edm type, the value that is sent, and what the table then holds. */
  const check = async (cases, options) => {
    const names = cases.map((_, index) => `p${index}`);
    const of = (place) => Object.fromEntries(names.map((name, index) => [name, cases[index][place]]));
    const shop = await odataShop({ properties: { Id: 'Int32', ...of(0) }, rows: [{ Id: 1, ...of(1) }], ...options });
    expect(await shop.ingest()).toMatchObject({ problems: [], counts: { new: 1 } });
    expect(await shop.current(text(names))).toEqual([cases.map(([, , expected]) => expected)]);
    return shop;
  };

  test('what v4 services send', () =>
    check([
      ['Int64', { raw: '9007199254740993' }, '9007199254740993'],
      ['Int64', '-9223372036854775808', '-9223372036854775808'],
      ['Byte', 255, '255'],
      ['SByte', -128, '-128'],
      ['Decimal Precision="19" Scale="2"', { raw: '12345678901234567.89' }, '12345678901234567.89'],
      [
        'Decimal Scale="Variable"',
        { raw: '999999999999999.333333333333333333' },
        '999999999999999.33333333333333333300',
      ],
      ['Decimal Precision="5" Scale="variable"', '0.00001', '0.00001'],
      ['Decimal', { raw: '1.5E+3' }, '1500.00000000000000000000'],
      ['Double', '-INF', '-inf'],
      ['Single', 0.15, '0.15'],
      ['DateTimeOffset', '9999-12-31T23:59:59.9999999Z', '9999-12-31 23:59:59.999999+00'],
      ['DateTimeOffset Precision="7"', '2024-03-01T10:00:00.1234567+02:00', '2024-03-01 08:00:00.123456+00'],
      ['DateTimeOffset', '0001-01-01T00:00:00Z', '0001-01-01 00:00:00+00'],
      ['Date Nullable="false"', null, null],
      ['Date', '0001-01-01', '0001-01-01'],
      ['TimeOfDay', '23:59:59.9999999', '23:59:59.999999'],
      ['Duration', 'P1DT2H', 'P1DT2H'],
      ['Guid', GUID.toUpperCase(), GUID],
      ['Binary', '-_8', String.raw`\xFB\xFF`],
      ['String', '', ''],
      ['Collection(Edm.Int64)', ['1', { raw: '9007199254740993' }], '[1, 9007199254740993]'],
      ['GeographyPoint', { coordinates: [1.5, 2], type: 'Point' }, '{"coordinates":[1.5,2],"type":"Point"}'],
      ['Untyped', 'word', 'word'],
      ['Untyped', { 'ann@example.com': 1 }, '{"ann@example.com":1}'],
    ]));

  test('what v2 services send', () =>
    check(
      [
        ['DateTime', '/Date(-86400000)/', '1969-12-31 00:00:00'],
        ['DateTime Precision="0" sap:display-format="Date"', '/Date(253402214400000)/', '9999-12-31'],
        ['DateTime Nullable="false"', null, null],
        ['DateTimeOffset Precision="7"', '/Date(3600500+0060)/', '1970-01-01 00:00:00.5+00'],
        ['DateTimeOffset', '/Date(0)/', '1970-01-01 00:00:00+00'],
        ['DateTimeOffset', '2024-03-01T10:00:00.1234567Z', '2024-03-01 10:00:00.123456+00'],
        ['Time Precision="0"', 'PT14H06M40S', '14:06:40'],
        ['Decimal Precision="16" Scale="3"', '12.50', '12.500'],
        ['Double', '1.0000000000000001E-01', '0.1'],
        ['Collection(Edm.String)', { __metadata: { type: 'x' }, results: ['a'] }, '[a]'],
      ],
      { version: 2 },
    ));

  test("Business One's dates, which have no offset", () =>
    check(
      [
        ['DateTimeOffset', '2016-04-04', '2016-04-04 00:00:00'],
        ['DateTimeOffset', '2016-04-04T00:00:00Z', '2016-04-04 00:00:00'],
        ['Double', { raw: '1234567.120' }, '1234567.12'],
      ],
      { namespace: 'SAPB1' },
    ));

  test("SuccessFactors' dates, which have a time", () =>
    check([['DateTime sap:display-format="Date"', '/Date(1000)/', '1970-01-01 00:00:01']], {
      version: 2,
      namespace: 'SFOData',
    }));

  test('every company of Dynamics F&O, unless _source.yml says otherwise', async () => {
    for (const [settings, expected] of [
      ['', 'true'],
      ['params: { cross-company: false }', 'false'],
    ]) {
      const shop = await check([['String', 'usmf', 'usmf']], {
        namespace: 'Microsoft.Dynamics.DataEntities',
        settings,
      });
      expect(shop.requests.at(-1).query['cross-company']).toBe(expected);
    }
  });
});

test('Graph is asked for every field by name, less those that it refuses', async () => {
  const shop = await odataShop({
    namespace: 'microsoft.graph',
    properties: { Id: 'String', aboutMe: 'String', department: 'String', mail: 'String' },
    rows: [{ Id: 'a', department: 'Sales', mail: null }],
    refuses: [/aboutMe/],
    before: ({ path, query }) => (path.endsWith('Orders') && !query.$select ? { value: [{ Id: 'a' }] } : undefined),
  });
  const { resources } = await shop.ingest();
  expect(resources[0].notices).toContainEqual(expect.stringMatching(/will not list these fields.*: aboutMe$/));
  expect(await shop.current('id, department')).toEqual([['a', 'Sales']]);
});

test("Business Central's company can end the endpoint, or start the entity set", async () => {
  const { url, requests } = await odataShop({ properties: { Id: 'Int32' }, rows: [{ Id: 1 }], bootstrap: false });
  for (const [endpoint, entity_set] of [
    ["/Company('A B')", 'Orders'],
    ['', "Company('A B')/orders"],
  ]) {
    const shop = project({ url: `${url}/svc${endpoint}`, type: 'odata' });
    shop.contract('orders', { id: 'integer' }, { spec_ref: { entity_set } });
    requests.length = 0;
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 1 } });
    expect([...new Set(requests.map(({ path }) => path))]).toEqual(['/svc/$metadata', "/svc/Company('A%20B')/Orders"]);
  }
});

test("Business One's session may expire between pages of 20, and no secret is kept or shown", async () => {
  const rows = Array.from({ length: 50 }, (_, index) => ({ Id: index }));
  const env = { SHOP__USERNAME: 'manager', SHOP__PASSWORD: 'p@ss:/#$%word', SHOP__COMPANY_DB: 'SBODEMO' };
  let [logins, session] = [0];
  const before = ({ path, query, headers, body }) => {
    if (path.endsWith('/Login') && JSON.parse(body).Password === env.SHOP__PASSWORD) {
      session = `B1SESSION=secret-session-${++logins}`;
      return reply(200, {}, { 'set-cookie': session });
    }
    if (query.$skiptoken === '20' && logins === 2) session = undefined;
    return session && headers.cookie === session ? undefined : reply(401, `no session ${headers.cookie}`);
  };
  const options = { version: 3, pageSize: 20, refuses: ['$filter'], source: { auth: 'cookie', env } };
  const shop = await odataShop({ properties: { Id: 'Int32' }, rows, before, ...options });
  const report = await shop.ingest();
  expect([report.exitCode, report.counts.new, logins]).toEqual([0, 50, 3]);
  expect(shop.requests.find(({ query }) => query.$skiptoken).headers.prefer).toBe('odata.maxpagesize=1000');
  const written = [JSON.stringify(report), landed(shop), shop.read('contracts/shop/orders.odcs.yaml')];
  expect(written.join()).not.toMatch(/secret-session|p@ss/);
});

describe('a cursor', () => {
  const stamped = (type, stamps, options) =>
    odataShop({
      properties: { Id: 'Int32', Note: 'String', Changed: type },
      rows: stamps.map((Changed, index) => ({ Id: index + 1, Note: 'a', Changed })),
      contract: { cursor: 'changed' },
      ...options,
    });
  const DAYS = ['2024-01-01T10:00:00Z', '2024-02-01T10:00:00Z', '2024-03-01T10:00:00Z'];
  const TICKS = ['/Date(0)/', '/Date(1709251200000)/'];

  test.each([
    [4, 'DateTimeOffset', [DAYS[0], '2024-03-01T12:00:00.1234567+02:00'], '2024-03-01T08:00:00.0000000Z'],
    [4, 'Date', ['2024-01-01', '2024-03-01'], '2024-02-29'],
    [4, 'Int64', [1, 5000], '4900'],
    [3, 'DateTime', ['2024-01-01T00:00:00', '2024-03-01T10:00:00'], "datetime'2024-03-01T08:00:00'"],
    [2, 'DateTime', TICKS, "datetime'2024-02-29T22:00:00'"],
    [2, 'DateTime sap:display-format="Date"', TICKS, "datetime'2024-02-29T00:00:00'"],
    [2, 'DateTimeOffset', ['/Date(0+0000)/', '/Date(1709251200000+0000)/'], "datetimeoffset'2024-02-29T22:00:00Z'"],
    [2, 'Int64', [1, 5000], '4900L'],
    [2, 'Decimal Precision="14" Scale="0"', [1, 5000], '4900M'],
  ])('is pushed down in v%i as %s', async (version, type, stamps, bound) => {
    const shop = await stamped(type, stamps, { version });
    await shop.ingest();
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 1, unchanged: 1, deleted: 0 } });
    expect(shop.filters()).toContain(`Changed ge ${bound} or Changed eq null`);
  });

  test.each([
    ['does all that is asked', {}],
    ['refuses $select', { refuses: ['$select'] }],
    ['refuses $orderby', { refuses: ['$orderby'], pageSize: 2 }],
    ['refuses $count', { refuses: ['$count'], pageSize: 2 }],
    ['refuses $filter', { refuses: ['$filter'] }],
    ['cannot compare with null', { refuses: [/null/] }],
  ])('misses no late, unstamped or deleted row where the service %s', async (_, options) => {
    const shop = await stamped('DateTimeOffset', [...DAYS, null, '2999-01-01T00:00:00Z'], options);
    await shop.ingest();
    const { rows } = shop.service;
    rows.push({ Id: 6, Changed: DAYS[2], Note: 'a' }, { Id: 7, Changed: '2024-03-01T09:59:00Z', Note: 'a' });
    Object.assign(rows[1], { Note: 'b', Changed: '2024-03-01T12:30:00+02:00' });
    rows[3].Note = 'b';
    rows.shift();
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 2, changed: 2, deleted: 1 } });
    expect(await shop.current('id, note')).toEqual(rows.map(({ Id, Note }) => [Id, Note]));
  });

  test('still reads only changes where null cannot be compared, if every row has a stamp', async () => {
    const shop = await stamped('DateTimeOffset', DAYS, { refuses: [/null/] });
    await shop.ingest();
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 1 } });
  });

  test('reads only changes though a declared property is never sent', async () => {
    const properties = { Id: 'Int32', Note: 'String', Changed: 'DateTimeOffset', Localised: 'String' };
    const shop = await stamped('DateTimeOffset', DAYS, { properties });
    await shop.ingest();
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 1 } });
  });

  test('will not start at das.initial where that loses the rows with no stamp', async () => {
    const contract = { cursor: 'changed', initial: '2024-01-15' };
    const shop = await stamped('DateTimeOffset', [...DAYS, null], { contract, refuses: [/null/] });
    const help = expect.stringContaining('das.filter: Changed ge 2024-01-15T00:00:00Z');
    expect(await shop.ingest()).toMatchObject({ exitCode: 5, problems: [{ help }] });
  });

  test('starts at das.initial, and sweeps no keys under das.deletes: ignore', async () => {
    const contract = { cursor: 'changed', initial: '2024-01-15', deletes: 'ignore' };
    const shop = await stamped('DateTimeOffset', DAYS, { contract });
    await shop.ingest();
    shop.service.rows.splice(1, 1);
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { deleted: 0 } });
    expect(await shop.current()).toEqual([[2], [3]]);
  });
});

describe('leaving data out', () => {
  const properties = { Id: 'Int32', Area: 'String', Salary: 'Int32' };
  const rows = ['EU', 'US', "E'U", 'EU', 'EU'].map((Area, index) => ({ Id: index + 1, Area, Salary: 777_001 }));
  const filter = "Area eq 'EU' or Area eq 'E''U'";

  test('das.filter goes to the service, and keeps its meaning beside the key', async () => {
    const shop = await odataShop({ properties, rows, contract: { filter }, settings: 'page_size: 2' });
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 4 } });
    expect(shop.filters()).toContain(`(${filter}) and (Id gt 3)`);
  });

  test.each([
    ['ignores', /ignores das.filter/],
    ['refuses', /not supported/],
  ])('a service that %s das.filter lands nothing', async (fault, message) => {
    const shop = await odataShop({ properties, rows, contract: { filter }, [fault]: ['$filter'] });
    const { exitCode, problems } = await shop.ingest();
    expect([exitCode, JSON.stringify(problems)]).toEqual([5, expect.stringMatching(message)]);
  });

  test.each([
    [[], 'Id,Area'],
    [['$select'], undefined],
  ])('das.land: contract, with %j refused', async (refuses, select) => {
    const shop = await odataShop({ properties, rows, refuses, bootstrap: false });
    shop.contract('orders', { id: 'integer', area: 'varchar' }, { key: ['id'], land: 'contract' });
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 5 } });
    expect(shop.requests.at(-1).query.$select).toBe(select);
    expect(landed(shop)).not.toContain('777001');
  });

  test("a masked key shows in no entity's address and no slice's bounds", async () => {
    const linked = (Id) => ({ uri: `Orders('${Id}')` });
    const people = Array.from({ length: 60 }, (_, at) => `ssn-${at + 100}`).map((Id) => ({
      __metadata: linked(Id),
      Id,
      Lines: { __deferred: linked(Id) },
    }));
    const shop = await odataShop({
      version: 2,
      properties: { Id: 'String' },
      rows: people,
      bootstrap: false,
      settings: 'page_size: 1',
      source: { env: { DAS_MASK_KEY: 'a long random text' } },
    });
    shop.contract('orders', { id: { type: 'varchar', das: { mask: true } } }, { key: ['id'] });
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 60 } });
    expect(landed(shop)).not.toContain('ssn-');
  });
});

describe('expand', () => {
  const line = (version, no, tag) =>
    version === 2
      ? { __metadata: { etag: tag }, No: no, Order: { __deferred: { uri: tag } } }
      : { '@odata.etag': tag, No: no, 'Order@odata.navigationLink': tag };
  const order = (version, tag) =>
    version === 2
      ? {
          __metadata: { etag: tag },
          Id: 1,
          Buyer: { __deferred: { uri: tag } },
          Lines: { __count: '3', results: [line(2, 1, tag)], __next: 'More?p=2' },
        }
      : { '@odata.etag': tag, Id: 1, 'Lines@odata.nextLink': 'More?p=2', Lines: [line(4, { raw: '1' }, tag)] };

  test.each([2, 4])('follows nested next links, and control information is no change, in v%i', async (version) => {
    const shop = await odataShop({
      version,
      properties: { Id: 'Int32' },
      rows: [order(version, 'one')],
      bootstrap: false,
    });
    shop.service.before = ({ path, query }) => {
      if (!path.endsWith('More')) return undefined;
      const [results, next] = [
        [line(version, Number(query.p), String(Math.random()))],
        query.p === '2' ? 'More?p=3' : undefined,
      ];
      return version === 2 ? { d: { results, __next: next } } : { value: results, '@odata.nextLink': next };
    };
    shop.contract('orders', { id: 'integer', lines: 'json' }, { key: ['id'], spec_ref: { expand: 'Lines' } });
    expect((await shop.ingest()).resources).toMatchObject([{ problems: [], notices: [] }]);
    expect(await shop.current('lines::VARCHAR')).toEqual([['[{"No":1},{"No":2},{"No":3}]']]);
    expect(shop.requests.filter(({ query }) => query.$expand === 'Lines')).not.toEqual([]);
    shop.service.rows = [order(version, 'two')];
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { unchanged: 1, changed: 0 } });
  });

  test('a column for a link that is not expanded is refused', async () => {
    const rows = [{ Id: 1, Lines: { __deferred: { uri: 'x' } } }];
    const shop = await odataShop({ version: 2, properties: { Id: 'Int32' }, rows, bootstrap: false });
    shop.contract('orders', { id: 'integer', lines: 'json' }, { key: ['id'] });
    expect(await shop.ingest()).toMatchObject({
      exitCode: 3,
      problems: [{ help: 'add expand: Lines to das.spec_ref' }],
    });
  });
});
