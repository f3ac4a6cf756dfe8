import { describe, expect, test } from 'vitest';
import { contractOf, ingested, landedText, rowsOf, typesOf } from './support/file-format.js';
import { project } from './support/project.js';

const XSI = 'xmlns:i="http://www.w3.org/2001/XMLSchema-instance"';
const orders = (...bodies) =>
  `<orders>${bodies.map((body, index) => `<order id="${index + 1}">${body}</order>`).join('')}</orders>`;
const specRefOf = (shop) => contractOf(shop, 'orders').customProperties[0].value;

async function bootstrapped(xml, options) {
  const shop = project();
  shop.write('data/orders.xml', xml);
  await shop.bootstrap(options);
  await ingested(shop);
  return shop;
}

function withContract(columns, options, env) {
  const shop = project({ env });
  const contract = (some) =>
    shop.contract('orders', some, { key: ['id'], spec_ref: { path: 'orders.xml', xpath: '//order' }, ...options });
  contract(columns);
  return { ...shop, contract, deliver: (xml) => shop.write('data/orders.xml', xml) };
}

describe('bootstrap', () => {
  test('makes columns of attributes and children, however deep, and keeps codes as text', async () => {
    const shop = await bootstrapped(`<orders ${XSI}>
      <order id="1" rgb="0E68">
        <id>A</id>
        <article>007</article>
        <total currency="EUR">
          12345678901234567.89
        </total>
        <to><city>Köln</city><geo.point lat="50.9"/></to>
        <due i:nil="true"/>
        <note><![CDATA[a <b> ]]]]><![CDATA[> c]]> &amp; d&#10;e<!-- no --></note>
        <text>Ship <b>to<i>day</i></b>, please</text>
        <tag>[x]</tag>
        <lines><line no="1"><sku>A</sku></line></lines>
      </order>
      <order id="2" rgb="12E3">
        <id>B</id><article>8</article><total>5</total><to/><due>2026-01-31</due><note/><text>plain</text>
        <tag>a</tag><tag>b</tag><gift>true</gift><lines/>
      </order>
    </orders>`);
    expect(typesOf(shop, 'orders')).toEqual({
      id_2: 'bigint',
      rgb: 'varchar',
      id: 'varchar',
      article: 'varchar',
      total: 'decimal(38,2)',
      total_currency: 'varchar',
      to_city: 'varchar',
      to_geo_point_lat: 'decimal(18,4)',
      due: 'date',
      note: 'varchar',
      text: 'varchar',
      tag: 'varchar[]',
      lines_line: 'array',
      gift: 'boolean',
    });
    // biome-ignore format: a table
    expect(await rowsOf(shop, 'orders')).toEqual([
      ['1', '0E68', 'A', '007', '12345678901234567.89', 'EUR', 'Köln', '50.9000', null, 'a <b> ]]> c & d\ne', 'Ship today, please', "['[x]']", "[{'no': 1, 'sku': A}]", null],
      ['2', '12E3', 'B', '8', '5.00', null, null, null, '2026-01-31', null, 'plain', '[a, b]', null, 'true'],
    ]);

    shop.write('data/orders.xml', shop.read('data/orders.xml').replace('<gift>true</gift>', ''));
    expect((await ingested(shop)).counts).toMatchObject({ changed: 1, unchanged: 1 });
  });

  test.each([
    ['<export><head><at>1</at></head><rows><row a="1"/><row a="2"/></rows></export>', '/export/rows/row'],
    ['<orders><order><id>1</id><line n="1"/><line n="2"/><line n="3"/></order></orders>', '/orders/order'],
    ['<data><row><id>1</id><tag>a</tag><tag>b</tag></row></data>', '/data/row'],
    [
      '<s:Envelope xmlns:s="urn:s"><s:Body><r xmlns="urn:r"><c><n>1</n></c><c><n>2</n></c></r></s:Body></s:Envelope>',
      '/Envelope/Body/r/c',
    ],
    ['<codes><code>a</code><code>b</code></codes>', '/codes/code'],
    ['<settings><host>a</host><port>1</port></settings>', '/settings'],
  ])('proposes the records of %s', async (xml, xpath) => {
    expect(specRefOf(await bootstrapped(xml)).xpath).toBe(xpath);
  });

  test('takes --xpath, and pins the namespaces of fields so that their prefixes may change', async () => {
    const xml = (prefix) =>
      `<a xmlns="urn:a" xmlns:${prefix}="urn:m"><x/><x/><b id="1"><title>own</title><${prefix}:title>other</${prefix}:title></b></a>`;
    const shop = await bootstrapped(xml('m'), { xpath: '//b' });
    expect(specRefOf(shop)).toEqual({ path: 'orders.xml', xpath: '//b', namespaces: { m: 'urn:m' } });
    expect(await rowsOf(shop, 'orders', 'title, m_title')).toEqual([['own', 'other']]);
    shop.write('data/orders.xml', xml('ns7'));
    expect((await ingested(shop)).counts).toMatchObject({ unchanged: 1 });
  });

  test('gives a series of files one contract that fits them all', async () => {
    const shop = project();
    const months = [
      '<order id="1"><tag>a</tag><to><zip>1</zip></to><item><sku>A</sku></item></order>',
      '<order id="2"><tag>a</tag><tag>b</tag><to><zip>X</zip></to><item><sku>A</sku></item><item/><gift>true</gift></order>',
      '',
    ];
    for (const [index, body] of months.entries())
      shop.write(`data/orders_2026-0${index + 1}.xml`, `<orders>${body}</orders>`);
    expect(await shop.bootstrap()).toHaveLength(1);
    await ingested(shop);
    expect(await rowsOf(shop, 'orders')).toEqual([
      ['1', '[a]', '1', "[{'sku': A}]", null],
      ['2', '[a, b]', 'X', "[{'sku': A}, NULL]", 'true'],
    ]);
  });

  test('keeps secrets from landing at any depth', async () => {
    const shop = await bootstrapped(
      orders(
        `<password>hush</password><login token="hush"><name>a</name><password>hush</password></login>
         <user><password kind="plain">hush</password></user><user>b <password>hush</password></user>`,
      ),
    );
    expect(landedText(shop)).not.toContain('hush');
    expect(await rowsOf(shop, 'orders', 'login_name')).toEqual([['a']]);
  });
});

describe('one child or two', () => {
  test('has the same shape in a list or json column, from file to file', async () => {
    const shop = withContract({
      id: 'integer',
      day: 'date[]',
      line: 'json',
      skus: { type: 'varchar[]', das: { path: 'line.sku' } },
    });
    const [day, line] = ['<day> 2026-01-01 </day>', '<line><sku>A</sku></line>'];
    shop.deliver(orders(day + line));
    await ingested(shop);
    shop.deliver(orders(day + line, day + line + day + line, '<day/><line/>'));
    expect((await ingested(shop)).counts).toMatchObject({ unchanged: 1, new: 2 });
    expect(await rowsOf(shop, 'orders')).toEqual([
      ['1', '[2026-01-01]', '[{"sku":["A"]}]', '[A]'],
      ['2', '[2026-01-01, 2026-01-01]', '[{"sku":["A"]},{"sku":["A"]}]', '[A, A]'],
      ['3', null, null, null],
    ]);
  });

  test('breaks a column for one, until the contract makes it a list', async () => {
    const shop = withContract({ id: 'integer', tag: 'varchar' });
    shop.deliver(orders('<tag>a</tag>'));
    await ingested(shop);
    shop.deliver(orders('<tag>a</tag>', '<tag>b</tag><tag>c</tag>'));
    expect((await shop.ingest()).problems).toMatchObject([
      {
        code: 'DAS601',
        details: [expect.stringMatching(/orders.xml, record 2 +tag +has several values/)],
        help: expect.stringContaining('physicalType: varchar[]'),
      },
    ]);
    shop.contract({ id: 'integer', tag: 'varchar[]' });
    await shop.rebuild();
    expect(await rowsOf(shop, 'orders', 'tag::VARCHAR')).toEqual([['[a]'], ['[b, c]']]);
  });

  test.each([
    ['<to><city>a</city></to><to><city>b</city></to>', /has several values/],
    ['<to><city><name>a</name></city></to>', /holds other elements/],
  ])('%s does not fit a nested column for one text', async (body, reason) => {
    const shop = withContract({ id: 'integer', city: { type: 'varchar', das: { path: 'to.city' } } });
    shop.deliver(orders(body));
    expect((await shop.ingest()).problems[0].details[0]).toMatch(reason);
  });

  test('a position in das.path picks one of them', async () => {
    const at = (path) => ({ type: 'varchar', das: { path } });
    const shop = withContract({ id: 'integer', first: at('tel[0]'), second: at('tel[1]'), kind: at('tel[1].@kind') });
    shop.deliver(orders('<tel>1</tel>', '<tel>1</tel><tel kind="fax">2</tel>'));
    await ingested(shop);
    expect(await rowsOf(shop, 'orders')).toEqual([
      ['1', '1', null, null],
      ['2', '1', '2', 'fax'],
    ]);
  });
});

test('exclude, mask, filter, inject and das.trim apply', async () => {
  const shop = withContract(
    {
      id: 'integer',
      email: { type: 'varchar', das: { mask: true } },
      pad: { type: 'varchar', das: { trim: false } },
      origin: 'varchar',
    },
    {
      exclude: ['pin', 'card.number'],
      filter: 'id < 3',
      spec_ref: { path: '*.xml', xpath: 'order', inject: { origin: 'file' } },
    },
    { DAS_MASK_KEY: 'k' },
  );
  shop.deliver(
    orders(
      '<email>hush@x</email><pad> a </pad><card number="hush"/>',
      '<email of="hush">\nhush@x</email><pin>hush</pin>',
      '<order id="4" pin="hush"/>',
    ),
  );
  await ingested(shop);
  const rows = await rowsOf(shop, 'orders');
  expect(rows).toEqual([
    ['1', expect.stringMatching(/^[\da-f]{64}$/), ' a ', 'orders.xml'],
    ['2', rows[0][1], null, 'orders.xml'],
  ]);
  expect(landedText(shop)).not.toContain('hush');
});

test('a masked element that the first record lacks is masked in the next, and one that is renamed never lands', async () => {
  const shop = withContract(
    { id: 'integer', email: { type: 'varchar', das: { mask: true } } },
    {},
    { DAS_MASK_KEY: 'k' },
  );
  shop.deliver(orders('', '<email>hush@x</email>'));
  await ingested(shop);
  shop.deliver(orders('', '<mail>hush@x</mail>'));
  expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS602' }]);
  expect(landedText(shop)).not.toContain('hush');
});

test('a nested element that no record has is no column of NULLs, unless bootstrap saw it left out', async () => {
  const shop = await bootstrapped(orders('<to><city>a</city><zip>1</zip></to>', '<to><city>b</city></to>'));
  shop.write('data/orders.xml', orders('<to><town>a</town></to>', '<to/>'));
  expect((await shop.ingest()).problems).toMatchObject([
    { code: 'DAS602', message: expect.stringContaining('has to.city') },
  ]);
  shop.write('data/orders.xml', orders('<to/>', '<to><city>b</city></to>'));
  expect((await ingested(shop)).counts).toMatchObject({ changed: 1, unchanged: 1 });
});

test('a nested number can have a decimal comma', async () => {
  const shop = await bootstrapped(orders('<sum><net>1.234</net></sum>', '<sum><net>1.234,5</net></sum>'));
  expect(await rowsOf(shop, 'orders', 'sum_net::DOUBLE')).toEqual([[1234], [1234.5]]);
});

test('a file whose records have another name deletes nothing, and an empty list is told of', async () => {
  const shop = withContract({ id: 'integer' }, { spec_ref: { path: '*.xml', xpath: '/orders/order' } });
  shop.deliver(orders(''));
  await ingested(shop);
  shop.write('data/later.xml', '<orders>\n</orders>');
  expect((await ingested(shop)).notices).toEqual([expect.stringContaining('later.xml: it has no records')]);
  shop.deliver('<orders><Order id="1"/></orders>');
  expect((await shop.ingest()).problems).toMatchObject([
    {
      code: 'DAS603',
      message: expect.stringContaining('no element matches /orders/order'),
      help: expect.stringContaining('/orders/Order'),
    },
  ]);
  expect(await rowsOf(shop, 'orders')).toEqual([['1']]);
});

describe('a file that is one document', () => {
  const line = (id) => `<InvoiceLine><ID>${id}</ID><Quantity unit="EA">1</Quantity></InvoiceLine>`;

  test('invoices keep their numbers, and none replaces another', async () => {
    const shop = project();
    for (const [index, lines] of [[1, 2], [1], [1, 2, 3]].entries())
      shop.write(`data/orders_${index}.xml`, `<Invoice><ID>R${index}</ID>${lines.map(line).join('')}</Invoice>`);
    expect(await shop.bootstrap()).toMatchObject([{ rows: 3, key: ['ID'] }]);
    await ingested(shop);
    const select = 'SELECT id, json_array_length(invoice_line)::varchar FROM das_shop.orders__current ORDER BY id';
    expect(await shop.sql(select)).toEqual([
      ['R0', '2'],
      ['R1', '1'],
      ['R2', '3'],
    ]);
  });

  test.each([
    [
      '/MATMAS05/IDOC',
      `<MATMAS05><IDOC><EDI_DC40><DOCNUM>1</DOCNUM></EDI_DC40><E1MARAM>${line(1)}${line(2)}</E1MARAM></IDOC></MATMAS05>`,
    ],
    ['/payment', '<payment><to>Ada</to><amount currency="EUR">5</amount></payment>'],
    ['/export/InvoiceLine', `<export><made>today</made>${line(1)}${line(2)}</export>`],
  ])('the record is %s', async (xpath, xml) => {
    expect(specRefOf(await bootstrapped(xml)).xpath).toBe(xpath);
  });
});
