import { execFileSync, spawn } from 'node:child_process';
import { createPrivateKey } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { open } from '../src/sources/sql/postgres/engine.ts';
import { adapter } from '../src/sources/sql/source.ts';
import { BIN, project, runCli, scratchFolder } from '../test/support/project.js';
import { startPostgres } from './support/postgres.js';
import { freePort } from './support/server.js';
import { filesHolding, shopOn, usePostgres } from './support/shop.js';

function selfSigned() {
  const folder = mkdtempSync(join(tmpdir(), 'das-tls-'));
  const request =
    'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost -keyout key -out crt';
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'pipe' });
  const [key, crt] = ['key', 'crt'].map((name) => readFileSync(join(folder, name)));
  rmSync(folder, { recursive: true });
  return { 'server.key': key, 'server.crt': crt };
}

const certificate = selfSigned();
const server = usePostgres({ accessRules: ['local all postgres trust'] });
const secured = usePostgres({
  settings: { ssl: 'on', ssl_ca_file: 'server.crt' },
  files: certificate,
  accessRules: [
    'hostssl all localhost 127.0.0.1/32 cert',
    'hostnossl tls_only all 127.0.0.1/32 reject',
    'hostssl plain_only all 127.0.0.1/32 reject',
  ],
});

const ENDLESS = "CREATE VIEW endless AS SELECT generate_series(1, 2000000000) AS id, repeat('x', 200) AS filler";
const ITEMS = 'CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (1); GRANT SELECT ON items TO PUBLIC;';
const at =
  (login, scheme = 'postgres') =>
  (database) =>
    `${scheme}://${login}127.0.0.1:${server.port}/${database}`;

describe('logins', () => {
  const PASSWORD = 'p@s:s/w#o$HOME%rd %41?';

  test.for([
    ['escaped', encodeURIComponent(PASSWORD), PASSWORD],
    ['as typed', 'p@s:s/w#o$HOME%rd', 'p@s:s/w#o$HOME%rd'],
  ])('a password that is %s in the URL works, and shows nowhere but in .env', async ([role, typed, password]) => {
    const { database } = await shopOn(server, `${ITEMS} CREATE ROLE "${role}" LOGIN PASSWORD '${password}'`);
    const root = scratchFolder();
    let output = '';
    const das = async (...args) => {
      const { code, stdout, stderr } = await runCli(root, [...args, '--debug']);
      output += stdout + stderr;
      return { code, stderr };
    };
    await das('init');
    await das('source', 'add', 'shop', '--url', at(`${encodeURIComponent(role)}:${typed}@`)(database));
    for (const command of [
      'source list',
      'source test',
      'contract bootstrap shop',
      'validate',
      'ingest --json',
      'status',
    ])
      expect(await das(...command.split(' '))).toMatchObject({ code: 0 });

    await server.query(database, `ALTER ROLE "${role}" PASSWORD 'rotated'`);
    expect(await das('ingest')).toEqual({
      code: 5,
      stderr: expect.stringMatching(/password authentication failed.*\.env/s),
    });
    expect(output).not.toContain('HOME');
    expect(filesHolding(root, 'HOME')).toEqual(['.env']);
  });

  test('a password from the environment reaches a database with a space in its name', async () => {
    await server.createDatabase('my shop');
    await server.query('my shop', `${ITEMS} CREATE ROLE spaced LOGIN PASSWORD '${PASSWORD}'`);
    const shop = project({ url: at('')('my shop'), env: { SHOP__USERNAME: 'spaced', SHOP__PASSWORD: PASSWORD } });
    expect(await shop.bootstrap()).toMatchObject([{ outcome: 'written' }]);
  });

  test('a missing password is named as such', async () => {
    const shop = await shopOn(server, "CREATE ROLE forgetful LOGIN PASSWORD 'x'", { url: at('forgetful@') });
    expect(await shop.cli('source', 'test')).toMatchObject({
      code: 5,
      stderr: expect.stringMatching(/asks for a password.*SHOP__PASSWORD/s),
    });
  });

  test.for([undefined, ''])('with no login and USER=%s, the system account is the user', async (USER) => {
    const { username } = userInfo();
    const role = `DO $$ BEGIN CREATE ROLE "${username}" LOGIN; EXCEPTION WHEN duplicate_object THEN END $$; ALTER ROLE "${username}" PASSWORD 'own-word'`;
    const shop = await shopOn(server, ITEMS + role, {
      url: at(''),
      env: { USER, PGUSER: undefined, PGPASSWORD: 'own-word' },
    });
    expect(await shop.cli('contract', 'bootstrap', 'shop')).toMatchObject({ code: 0 });
  });

  test.for(['postgresql', 'postgresql+psycopg2', 'postgresql+asyncpg'])('%s:// works', async (scheme) => {
    const shop = await shopOn(server, ITEMS, { url: at('postgres@', scheme) });
    expect(await shop.bootstrap()).toMatchObject([{ outcome: 'written' }]);
  });

  test('a socket folder works, and sslmode does not apply to it', async () => {
    const [{ unix_socket_directories: folder }] = await server.query('postgres', 'SHOW unix_socket_directories');
    const url = (database) =>
      `postgresql:///${database}?host=${folder}&port=${server.port}&user=postgres&sslmode=require`;
    expect(await (await shopOn(server, ITEMS, { url })).bootstrap()).toMatchObject([{ outcome: 'written' }]);
  });
});

describe('TLS', () => {
  const TLS_STATE = 'CREATE VIEW link AS SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';

  async function linkOf(url) {
    let session;
    try {
      session = await open({ name: 'shop', root: tmpdir(), settings: { endpoint: url }, redact: String }).connect();
    } catch {
      return 'refused';
    }
    const [[ssl]] = await session.texts('TABLE link').finally(session.close);
    return ssl === 't' ? 'tls' : 'plain';
  }

  function linkOfPsql(url) {
    try {
      return String(execFileSync('psql', ['-XAtc', 'TABLE link', url], { stdio: 'pipe' })).trim() === 't'
        ? 'tls'
        : 'plain';
    } catch {
      return 'refused';
    }
  }

  test('every sslmode gives the link that psql gets', async () => {
    const roots = project();
    roots.write('right.crt', certificate['server.crt']);
    roots.write('wrong.crt', selfSigned()['server.crt']);
    const [right, wrong] = ['right.crt', 'wrong.crt'].map((name) => `&sslrootcert=${roots.path(name)}`);
    const modes = [
      'disable',
      'allow',
      'prefer',
      `prefer${wrong}`,
      'require',
      `require${right}`,
      `require${wrong}`,
      'verify-ca',
      `verify-ca${right}`,
      `verify-ca${wrong}`,
      'verify-full',
      `verify-full${right}`,
      'requird',
    ];
    const urls = [];
    for (const [host, database] of [
      [server, 'no_tls'],
      [secured, 'either'],
      [secured, 'tls_only'],
      [secured, 'plain_only'],
    ]) {
      await host.createDatabase(database);
      execFileSync('psql', ['-Xc', TLS_STATE, host.url(database)]);
      urls.push(host.url(database), ...modes.map((mode) => `${host.url(database)}?sslmode=${mode}`));
    }
    urls.push(`${secured.url('either').replace('127.0.0.1', 'localhost')}?sslmode=verify-full${right}`);

    const links = {};
    for (const url of urls) links[url] = await linkOf(url);
    expect(links).toEqual(Object.fromEntries(urls.map((url) => [url, linkOfPsql(url)])));
    expect(new Set(Object.values(links))).toEqual(new Set(['tls', 'plain', 'refused']));
  });

  test('an unknown sslmode is a fault of the workspace', async () => {
    const shop = project({ url: `${server.url('postgres')}?sslmode=requird` });
    shop.contract('link', { ssl: 'boolean' });
    expect(await shop.land()).toMatchObject({
      exitCode: 3,
      problems: [{ message: expect.stringContaining('requird') }],
    });
  });

  test('a client certificate with an encrypted key logs in', async () => {
    const url = (database) =>
      `postgres://localhost@127.0.0.1:${secured.port}/${database}?sslcert=own.crt&sslkey=own.key&sslpassword=key-word`;
    const shop = await shopOn(secured, `${ITEMS} CREATE ROLE localhost LOGIN`, { url });
    const encrypted = { type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: 'key-word' };
    shop.write('own.crt', certificate['server.crt']);
    shop.write('own.key', createPrivateKey(certificate['server.key']).export(encrypted));
    expect(await shop.bootstrap()).toMatchObject([{ outcome: 'written' }]);
    expect(filesHolding(shop.root, 'key-word')).toEqual(['.env']);
  });

  test('PGSSLMODE applies, and a relative sslrootcert starts at das.yaml', async () => {
    const env = { PGSSLMODE: 'verify-ca' };
    const shop = await shopOn(secured, ITEMS, {
      url: (database) => `${secured.url(database)}?sslrootcert=ca.crt`,
      env,
    });
    shop.write('ca.crt', certificate['server.crt']);
    expect(await runCli(shop.path('data'), ['source', 'test'], env)).toMatchObject({ code: 0 });
    shop.write('ca.crt', selfSigned()['server.crt']);
    expect(await shop.cli('source', 'test')).toMatchObject({ code: 5, stderr: expect.stringContaining('sslrootcert') });
  });
});

describe('faults', () => {
  /** `a_stalled` sends most of its rows, then waits for as long as the test holds a lock. */
  async function stalledShop() {
    const shop = await shopOn(
      server,
      `${ITEMS} CREATE VIEW a_stalled AS SELECT id, repeat('x', 100) AS filler,
         CASE WHEN id = 19000 THEN pg_advisory_xact_lock_shared(1)::text END AS gate FROM generate_series(1, 20000) id`,
    );
    await shop.bootstrap();
    const holder = await server.connect(shop.database);
    onTestFinished(() => holder.end());
    await holder.query('SELECT pg_advisory_lock(1)');
    const stalledBackend = () =>
      vi.waitUntil(
        async () =>
          (
            await shop.source(
              "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'",
            )
          )[0]?.pid,
        { timeout: 30_000 },
      );
    const finishes = async () => {
      await holder.query('SELECT pg_advisory_unlock(1)');
      expect(await shop.cli('ingest')).toMatchObject({ code: 0 });
      expect(await shop.compare()).toEqual({ tables: 2, rows: 20_001, differences: [] });
    };
    return { ...shop, stalledBackend, finishes };
  }

  async function listening(onSocket) {
    const listener = createServer(onSocket).listen(0, '127.0.0.1');
    onTestFinished(() => void listener.close());
    await once(listener, 'listening');
    return listener;
  }

  function start(root, ...args) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd: root, stdio: 'ignore' });
    onTestFinished(() => void child.kill('SIGKILL'));
    return { child, exit: once(child, 'exit').then(([code]) => code) };
  }

  test('a read that is cancelled fails that resource alone', { timeout: 60_000 }, async () => {
    const shop = await stalledShop();
    const run = shop.cli('ingest', '--json');
    await shop.source(`SELECT pg_cancel_backend(${await shop.stalledBackend()})`);
    const { code, stdout } = await run;
    expect(code).toBe(5);
    expect(JSON.parse(stdout).resources).toMatchObject([
      { outcome: 'failed', problems: [{ message: expect.stringContaining('canceling statement') }] },
      { outcome: 'promoted', counts: { new: 1 } },
    ]);
    expect(filesHolding(shop.path('landing'), 'xxxx')).toEqual([]);
    await shop.finishes();
  });

  test.for([
    ['is ended', (shop, pid) => shop.source(`SELECT pg_terminate_backend(${pid})`)],
    ['dies without a word, so that the server restarts', (_, pid) => process.kill(pid, 'SIGKILL')],
  ])('a backend that %s in the middle of a read is replaced', { timeout: 90_000 }, async ([, end]) => {
    const doomed = await startPostgres();
    onTestFinished(doomed.stop);
    const shop = await shopOn(
      doomed,
      `CREATE TABLE gate AS SELECT 600 AS seconds; CREATE VIEW slow AS SELECT id, repeat('x', 100) AS filler,
         CASE WHEN id = 19000 THEN pg_sleep(seconds)::text END AS pause FROM gate, generate_series(1, 20000) id`,
    );
    await shop.bootstrap({ include: ['slow'] });
    const run = shop.cli('ingest', '--json');
    const { pid } = await vi.waitUntil(
      async () => (await shop.source("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))[0],
      { timeout: 30_000 },
    );
    await shop.source('UPDATE gate SET seconds = 0');
    await end(shop, pid);
    expect(JSON.parse((await run).stdout)).toMatchObject({ exitCode: 0, resources: [{ counts: { new: 20_000 } }] });
  });

  test('SIGINT in the middle of a read exits 130, and the rerun finishes', { timeout: 60_000 }, async () => {
    const shop = await stalledShop();
    const { child, exit } = start(shop.root, 'ingest');
    await shop.stalledBackend();
    child.kill('SIGINT');
    expect(await exit).toBe(130);
    await shop.finishes();
  });

  test('a server that never answers gives way to SIGINT and to connect_timeout', { timeout: 20_000 }, async () => {
    const silent = await listening((socket) => socket.on('error', () => socket.destroy()).resume());
    const url = `postgres://postgres@127.0.0.1:${silent.address().port}/shop`;
    const { child, exit } = start(project({ url }).root, 'contract', 'bootstrap', 'shop');
    await once(silent, 'connection');
    child.kill('SIGINT');
    expect(await exit).toBe(130);
    expect(await project({ url: `${url}?connect_timeout=1` }).cli('source', 'test')).toMatchObject({
      code: 5,
      stderr: expect.stringContaining('timeout'),
    });
  });

  test('a server that is down fails once, not once a table', async () => {
    const port = await freePort();
    const shop = project({ url: `postgres://postgres@127.0.0.1:${port}/shop` });
    shop.contract('a', { id: 'integer' });
    shop.contract('b', { id: 'integer' });
    expect(await shop.ingest()).toMatchObject({
      exitCode: 5,
      problems: [{ message: expect.stringContaining(`${port}/shop failed: connect ECONNREFUSED`) }],
    });
  });

  test('a source that fails before its first row deletes nothing', async () => {
    const shop = await shopOn(server, `${ITEMS} CREATE VIEW ratio AS SELECT 1 / id AS id FROM items`);
    await shop.bootstrap({ include: ['ratio'] });
    await shop.ingest();
    await shop.source('UPDATE items SET id = 0');
    const { exitCode, problems } = await shop.ingest();
    expect({ exitCode, problems }).toMatchObject({
      exitCode: 5,
      problems: [{ message: expect.stringContaining('division by zero') }],
    });
    expect(await shop.sql('SELECT id FROM das_shop.ratio__current')).toEqual([[1]]);
  });

  test.for([
    ['whole', 'SELECT'],
    ['by_column', 'SELECT (id)'],
  ])('a table granted %s that is truncated and refilled during the run never looks empty', async ([role, grant]) => {
    const shop = await shopOn(
      server,
      `CREATE TABLE items (id int); CREATE ROLE ${role} LOGIN PASSWORD 'own-word'; GRANT ${grant} ON items TO ${role}`,
      { url: at(`${role}:own-word@`) },
    );
    await shop.bootstrap();
    const loader = await server.connect(shop.database);
    onTestFinished(() => loader.end());
    await loader.query(`ALTER ROLE ${role} SET lock_timeout = 100`);
    await loader.query('BEGIN; TRUNCATE items; INSERT INTO items VALUES (2), (3)');
    expect(await shop.ingest()).toMatchObject({
      exitCode: 5,
      problems: [{ message: expect.stringContaining('lock timeout') }],
    });

    await shop.source(`ALTER ROLE ${role} RESET lock_timeout`);
    const run = shop.ingest();
    await vi.waitUntil(
      async () => (await shop.source("SELECT FROM pg_locks WHERE NOT granted AND locktype = 'relation'")).length,
      { timeout: 30_000 },
    );
    await loader.query('COMMIT');
    expect((await run).counts).toMatchObject({ new: 2 });
  });

  test('a slow sink pauses the server, and a backend that is ended meanwhile fails the read', {
    timeout: 60_000,
  }, async () => {
    const shop = await shopOn(server, ENDLESS);
    const source = await adapter.open({
      name: 'shop',
      root: shop.root,
      settings: { endpoint: server.url(shop.database) },
      redact: String,
    });
    onTestFinished(source.close);
    const contract = { specRef: { table: 'endless' }, columns: [], key: [] };
    const { read, slices } = await source.plan({ contract, fates: (fields) => fields.map(() => 'keep') });
    const progress = async () =>
      (
        await shop.source(
          'SELECT pid, bytes_processed AS bytes FROM pg_stat_progress_copy WHERE datname = current_database()',
        )
      )[0];
    let paused;
    const reading = read(slices[0], async () => {
      if (paused) return;
      let before;
      const standsStill = async () => {
        [before, paused] = [paused, await progress()];
        return before?.bytes === paused.bytes;
      };
      await vi.waitUntil(standsStill, { timeout: 20_000, interval: 500 });
      await shop.source(`SELECT pg_terminate_backend(${paused.pid})`);
    });
    await expect(reading).rejects.toThrow(
      /reading from .* failed: (terminating connection|Connection terminated|read ECONNRESET)/,
    );
    expect(Number(paused.bytes)).toBeLessThan(64 * 2 ** 20);
  });
});
