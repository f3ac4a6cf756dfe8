import { setTimeout as pause } from 'node:timers/promises';
import oracledb from 'oracledb';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ENGINES, ordersIn } from './stand-ins/catalogs.js';
import { project } from './support/project.js';

const WIDE = 'x'.repeat(1000);
const numbered = (code, message) => Object.assign(new Error(message), { code });
const ids = (count) => Array.from({ length: count }, (_, id) => [String(id)]);

async function sessionOn(engine, url) {
  const { open } = await import(`../src/sources/sql/${engine}/engine.ts`);
  const opened = open({ name: 'shop', settings: { endpoint: url }, root: '.', redact: String });
  const session = await opened.connect();
  onTestFinished(() => session.close());
  const fields = [{ column: { name: 'NOTE' }, fate: 'keep' }];
  const stream = (emit) => session.stream({ sql: 'SELECT "NOTE" FROM "ERP"."ORDERS"', fields, where: '' }, emit);
  return { ...opened, session, stream };
}

async function endless(engine) {
  const sent = { rows: 0 };
  const server = await ordersIn(engine, {
    *rows() {
      for (; ; sent.rows++) yield [WIDE];
    },
  });
  return { sent, server, ...(await sessionOn(engine, server.url)) };
}

async function shopOn(engine, answers, properties, columns = { id: 'integer' }) {
  const server = await ordersIn(engine, answers);
  const shop = project({ url: server.url });
  const named = Object.entries(columns).map(([name, type]) => [name, { type, physicalName: name.toUpperCase() }]);
  shop.contract('orders', Object.fromEntries(named), { key: ['id'], ...properties });
  return { ...shop, ...server };
}

describe.each(Object.keys(ENGINES))('%s', (engine) => {
  test('a slow sink stops the rows, and closing then ends the read and the connection', async () => {
    const { sent, server, session, stream } = await endless(engine);
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const outcome = stream(() => held).catch((error) => error);
    await vi.waitFor(async () => {
      const before = sent.rows;
      await pause(100);
      expect(before > 0 && sent.rows).toBe(before);
    }, 10_000);
    expect(sent.rows).toBeLessThan(50_000);
    await session.close();
    release();
    expect((await outcome).message).toBe('the connection was closed');
    await vi.waitFor(() => expect(server.connections()).toBe(0));
  });

  test('a connection that is killed mid-read fails, and may be tried again', async () => {
    const { server, stream, isTransient } = await endless(engine);
    expect(isTransient(await stream(async () => server.kill()).catch((error) => error))).toBe(true);
  });

  test('a read that is cut off begins again, and every row lands once', async () => {
    let reads = 0;
    const shop = await shopOn(engine, {
      *rows(names) {
        if (names.length === 0) return;
        const isFirst = ++reads === 1;
        for (const row of ids(2500)) {
          if (isFirst && row[0] === '1500') shop.kill();
          yield row;
        }
      },
    });
    expect(await shop.ingest()).toMatchObject({ problems: [], counts: { landed: 2500, new: 2500 } });
    expect(reads).toBe(2);
  });

  test('a query is read in a snapshot, which then ends', async () => {
    const shop = await shopOn(engine, { rows: () => ids(3) }, { spec_ref: { query: 'SELECT ID FROM SALES;' } });
    expect(await shop.ingest()).toMatchObject({ problems: [], counts: { new: 3 } });
    expect(shop.statements.join('\n')).toMatch(
      /(LEVEL SNAPSHOT|READ ONLY).*\(SELECT ID FROM SALES\n\) das_query.*ROLLBACK/s,
    );
  });

  test('a refusal by the server is not tried again, and says what to do', async () => {
    const rows = vi.fn(() => {
      throw numbered({ mssql: 229, oracle: 'ORA-00942', hana: 258 }[engine], 'no such right');
    });
    const { exitCode, problems } = await (await shopOn(engine, { rows })).ingest();
    expect(exitCode).toBe(5);
    expect(problems).toMatchObject([
      { message: expect.stringMatching(/no such right/), help: expect.stringMatching(/^grant SELECT/) },
    ]);
    expect(rows).toHaveBeenCalledOnce();
  });
});

test('Oracle reads every table over the one session that the profile of its user allows', async () => {
  const shop = await shopOn('oracle', { rows: () => ids(3) });
  shop.contract('again', { id: { type: 'integer', physicalName: 'ID' } }, { spec_ref: { table: 'ORDERS' } });
  const connect = vi.mocked(oracledb.getConnection);
  const admit = connect.getMockImplementation();
  connect.mockImplementation(async () => {
    if (shop.connections() > 0) throw numbered('ORA-02391', 'exceeded simultaneous SESSIONS_PER_USER limit');
    return admit();
  });
  expect((await shop.ingest()).resources).toMatchObject([{ counts: { new: 3 } }, { counts: { new: 3 } }]);
  expect(connect).toHaveBeenCalledTimes(2);
});

describe('SQL Server', () => {
  test('an error after some rows fails the read', async () => {
    const { url } = await ordersIn('mssql', {
      *rows() {
        yield* ids(1200);
        throw numbered(1205, 'deadlock victim');
      },
    });
    const { stream, isTransient } = await sessionOn('mssql', url);
    expect(isTransient(await stream(async () => {}).catch((error) => error))).toBe(true);
  });

  test.each([
    ['locks alone', ['0', '0', '1'], ' WITH (INDEX(1))'],
    ['row versions', ['0', '1', '1'], ''],
    ['locks, and no primary key', ['0', '0', null], ''],
    ['a snapshot that the table refuses', ['1', '0', '2'], ' WITH (INDEX(2))'],
  ])('with %s, a scan cannot miss a row that moves', async (_, isolation, hint) => {
    const setting = (sql) => {
      if (sql.includes('LEVEL SNAPSHOT')) throw numbered(3952, 'not in that database');
    };
    const shop = await shopOn('mssql', { isolation: [isolation], setting, rows: () => ids(3) }, { filter: 'ID > 0' });
    expect((await shop.ingest()).problems).toEqual([]);
    expect(shop.statements).toContain(`SELECT CONVERT(varchar(48), [ID]) FROM [ERP].[ORDERS]${hint} WHERE (ID > 0\n)`);
  });

  test('with locks alone, a view loses no row by a scan during which it changed', async () => {
    const view = { count: 3, sums: ['a', 'a'] };
    const rows = (_, sql) => (sql.includes('HASHBYTES') ? [[view.sums.shift() ?? 'z']] : ids(view.count));
    const shop = await shopOn('mssql', { isolation: [['0', '0', null]], rows });
    await shop.ingest();
    Object.assign(view, { count: 2, sums: ['b', 'c'] });
    const { counts, notices } = await shop.ingest();
    expect(counts).toMatchObject({ landed: 2, deleted: 0 });
    expect(notices.join()).toContain('no row is taken for deleted');
    expect((await shop.ingest()).counts).toMatchObject({ deleted: 1 });
  });

  test('a rowversion is offered as the cursor, stays below open transactions, and never goes negative', async () => {
    const rows = (names, sql) => (sql.includes('max(') ? [['42']] : [names.map(() => '42')]);
    const answers = { columns: { RV: ['timestamp', 8] }, rows, isolation: [['0', '0', '1']] };
    const shop = await shopOn('mssql', answers, { cursor: 'rv' }, { id: 'integer', rv: 'bigint' });
    await shop.ingest();
    expect((await shop.ingest()).problems).toEqual([]);
    expect(shop.statements.join('\n')).toMatch(
      /MIN_ACTIVE_ROWVERSION.*max\(\[RV\]\).*\[RV\] < CONVERT\(binary\(8\), CONTEXT_INFO/s,
    );
    expect(shop.statements.join('\n')).toContain('[ORDERS] WHERE ([RV] >= CONVERT(binary(8), CAST(0 AS bigint))');
    expect(shop.statements).toContain('SELECT CONVERT(varchar(48), [ID]) FROM [ERP].[ORDERS] WITH (INDEX(1))');
    shop.remove('contracts/shop/orders.odcs.yaml');
    await shop.bootstrap();
    expect(shop.read('contracts/shop/orders.odcs.yaml')).toContain('If every change sets rv');
  });

  test.each([
    [{ filter: '1 = 1) DELETE FROM Sales WHERE (1 = 1' }, 'DELETE'],
    [{ filter: "Note = '--' /* /* */ ' */) exec Sales --'" }, 'EXEC'],
    [{ spec_ref: { query: 'SELECT ID INTO Copy FROM Sales' } }, 'INTO'],
    [{ spec_ref: { query: 'SELECT ID FROM Sales WITH (nolock)' } }, 'NOLOCK'],
  ])('%j never reaches the server', async (properties, word) => {
    const shop = await shopOn('mssql', { rows: () => ids(1) }, properties);
    expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS304', message: expect.stringContaining(word) }]);
    expect(shop.statements.join()).not.toContain('Sales');
  });

  test('such words are harmless in strings, names and comments', async () => {
    const filter = `[Delete]]; it] = 'it''s; DROP' AND "Set" = Last_Update /* a /* b */ EXEC */ -- USE`;
    expect((await (await shopOn('mssql', { rows: () => ids(1) }, { filter })).ingest()).problems).toEqual([]);
  });
});
