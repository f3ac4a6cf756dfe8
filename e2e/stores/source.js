import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import * as das from '../../src/index.ts';
import { pdf, table } from '../../test/support/pdf.js';
import { project, scratchFolder } from '../../test/support/project.js';
import { qvdField, writeQvd } from '../../test/support/qvd.js';
import { xlsx } from '../../test/support/xlsx.js';
import { machine } from './machine.js';
import { meddler, onFirst } from './meddler.js';
import { opened } from './suite.js';

async function everyFormat() {
  const rows = [
    ['id', 'note'],
    [1, 'a'],
    [2, 'b'],
  ];
  const qvd = `${scratchFolder()}/q.qvd`;
  writeQvd(qvd, [qvdField('id', [1, 2]), qvdField('note', ['a', 'b'])]);
  const parquet = `${scratchFolder()}/p.parquet`;
  const connection = await (await DuckDBInstance.create()).connect();
  await connection.run(`COPY (FROM (VALUES (1, 'a'), (2, 'b')) t(id, note)) TO '${parquet}'`);
  connection.closeSync();
  return {
    'sales/2026-01.csv': 'id,note\n1,a\n',
    'sales/2026-02.csv': 'id,note\n2,b\n',
    'pack åh [1]+.csv.gz': gzipSync('id,note\n1,a\n2,b\n'),
    'book.xlsx': xlsx({ One: rows }),
    'lines.jsonl': '{"id":1,"note":"a"}\n{"id":2,"note":"b"}\n',
    'tree.xml': '<r><o><id>1</id><note>a</note></o><o><id>2</id><note>b</note></o></r>',
    'columns.parquet': readFileSync(parquet),
    'qlik.qvd': readFileSync(qvd),
    'print.pdf': pdf([
      table(
        rows.map((row) => row.map(String)),
        { edges: [50, 150, 250], ruled: true },
      ),
    ]),
    '.hidden/x.csv': 'id\n1\n',
  };
}

async function filled(server, files) {
  const url = server.url();
  const store = await opened({ url, environment: server.env });
  for (const [key, content] of Object.entries(files)) await store.create(key, content);
  return { url, store };
}

/** What of the filesystem source is the same in every bucket. */
export function formatSuite(server) {
  test('every format gives the contracts and the rows that it gives from a folder', async () => {
    const files = await everyFormat();
    const [local, remote] = [project(), project({ url: (await filled(server(), files)).url, env: server().env })];
    for (const [name, content] of Object.entries(files)) local.write(`data/${name}`, content);
    const outcome = async (shop) => {
      await shop.bootstrap();
      const { resources, problems } = await shop.ingest();
      const tables = resources.map(({ resource }) => resource.split('.')[1]);
      const select = (table) => shop.sql(`SELECT _row_hash::VARCHAR, _slice FROM das_shop.${table} ORDER BY ALL`);
      const hashes = [];
      for (const table of tables) hashes.push(await select(table));
      return { problems, hashes, contracts: tables.map((table) => shop.read(`contracts/shop/${table}.odcs.yaml`)) };
    };
    const expected = await outcome(local);
    expect([expected.problems, expected.hashes.map(({ length }) => length)]).toEqual([
      [],
      Array(Object.keys(files).length - 2).fill(2),
    ]);
    expect(await outcome(remote)).toEqual(expected);
  });

  test('a test of the source, and a bootstrap of one table, leave the other tables in the bucket', async () => {
    const rows = `id,note\n${Array.from({ length: 99 }, (_, id) => `${id},a\n`).join('')}`;
    const { url } = await filled(server(), { 'items.csv': rows, 'ledger.csv': `${rows}99,a\n` });
    const front = await meddler(server());
    const shop = project({ url, env: front.env });
    expect(await das.testSources(shop.workspace())).toMatchObject([{ resources: 2 }]);
    await shop.bootstrap({ include: ['items'] });
    expect(front.requests.flatMap((line) => /^GET .*\/(\w+\.csv)/.exec(line)?.[1] ?? [])).toEqual([
      'items.csv',
      'items.csv',
    ]);
  });

  test('an endpoint is a folder, a file or a glob', async () => {
    const { url } = await filled(server(), { 'a.csv': 'id\n1\n', 'ab.csv': 'x\n1\n', 'v1.old/c.csv': 'y\n1\n' });
    const found = async (rest) => {
      const [{ resources, problems }] = await das.testSources(
        project({ url: url + rest, env: server().env }).workspace(),
      );
      return resources ?? problems[0].help;
    };
    const counts = await Promise.all(['', '/a.csv', '/*.csv', '/**/?.csv', '/v1.old/', '/v1.old'].map(found));
    expect(counts).toEqual([3, 1, 2, 2, 1, "end the source's endpoint with /"]);
  });
}

/** What depends on a service's versions and errors. */
export function sourceSuite(server) {
  test('a file is downloaded once, and one that is sent again or renamed is known by its content', async () => {
    const { url, store } = await filled(server(), {
      'orders/1.csv': 'id,note\n1,a\n',
      'orders/2.csv': 'id,note\n2,b\n',
      'orders/3.csv': '',
    });
    const [landing, front] = [server().url(), await meddler(server())];
    const downloads = () =>
      front.requests
        .splice(0)
        .flatMap((line) => /^GET .*(\d\.csv)/.exec(line)?.[1] ?? [])
        .sort();
    const night = async () => {
      const { loads, notices, problems } = await machine(landing, front.env, {}, { url }).land();
      return { loads, notices: notices.join(), problems, downloads: downloads() };
    };
    expect(await night()).toMatchObject({ loads: [1], downloads: ['1.csv', '2.csv', '3.csv'] });
    expect(await night()).toEqual({
      loads: [],
      downloads: [],
      problems: [],
      notices: expect.stringContaining('3.csv is empty'),
    });
    await das.plan(machine(landing, front.env, {}, { url }).workspace());
    await store.replace('orders/1.csv', 'id,note\n1,a\n');
    expect(await night()).toMatchObject({ loads: [], downloads: ['1.csv'] });
    await store.replace('orders/1.csv', 'id,note\n1,z\n');
    await store.create('orders/4.csv', 'id,note\n2,b\n');
    await store.remove('orders/2.csv');
    expect(await night()).toMatchObject({
      loads: [2],
      downloads: ['1.csv', '4.csv'],
      notices: expect.stringContaining('renamed'),
    });
    const shop = machine(landing, front.env, {}, { url });
    await shop.promote();
    expect(await shop.current()).toEqual([
      [1, 'z'],
      [2, 'b'],
    ]);
  });

  test('a file that goes between the listing and its download fails the load', async () => {
    const { url, store } = await filled(server(), { 'orders/1.csv': 'id,note\n1,a\n' });
    const remove = async ({ socket }) => socket.destroy(await store.remove('orders/1.csv'));
    const front = await meddler(server(), onFirst(/^GET .*1\.csv/, remove));
    const { problems } = await machine('./landing', front.env, {}, { url }).land();
    expect(problems[0].message).toContain('orders/1.csv changed while it was being read');
  });
}
