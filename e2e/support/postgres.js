import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { freePort, HOST } from './server.js';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';
const SUPERUSER = 'postgres';
const ACCESS_RULES = `host all ${SUPERUSER} ${HOST}/32 trust\nhost all all ${HOST}/32 scram-sha-256\n`;

/** Debian keeps the server's programs off the PATH. */
function program(name) {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS).sort((a, b) => b - a) : [];
  return versions.map((version) => join(DEBIAN_VERSIONS, version, 'bin', name)).find(existsSync) ?? name;
}

/** PostgreSQL refuses to run as root. */
function serverAccount() {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/**
 * Starts a throwaway server. The superuser `postgres` needs no password; any other role logs in by SCRAM.
 * `settings` go into postgresql.conf, `files` into the data folder, and `accessRules` ahead of the usual pg_hba.conf lines.
 */
export async function startPostgres({ settings = {}, files = {}, accessRules = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'das-postgres-'));
  const data = join(folder, 'data');
  const account = serverAccount();
  const handOver = (path) => account.uid !== undefined && chownSync(path, account.uid, account.gid);
  const run = (name, args) =>
    execFileSync(program(name), ['-D', data, ...args], { ...account, cwd: folder, stdio: 'pipe' });
  const port = await freePort();
  const url = (database) => `postgres://${SUPERUSER}@${HOST}:${port}/${database}`;

  let running = false;
  const stop = () => {
    process.off('exit', stop);
    if (running) run('pg_ctl', ['-m', 'immediate', 'stop']);
    running = false;
    rmSync(folder, { recursive: true, force: true });
  };
  process.on('exit', stop);

  handOver(folder);
  run('initdb', ['-A', 'trust', '-U', SUPERUSER, '-E', 'UTF8', '--locale=C', '--no-sync']);
  const all = { port, listen_addresses: HOST, unix_socket_directories: folder, fsync: 'off', ...settings };
  const configuration = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
  for (const [name, content] of Object.entries({
    ...files,
    'postgresql.auto.conf': configuration.join(''),
    'pg_hba.conf': [...accessRules, ACCESS_RULES].join('\n'),
  })) {
    writeFileSync(join(data, name), content, { mode: 0o600 });
    handOver(join(data, name));
  }
  const log = join(folder, 'log');
  try {
    run('pg_ctl', ['-l', log, '-w', 'start']);
  } catch (error) {
    throw new Error(`PostgreSQL did not start:\n${readFileSync(log, 'utf8')}`, { cause: error });
  }
  running = true;

  /** A session of its own, which the caller ends. */
  const connect = async (database) => {
    const client = new pg.Client(url(database));
    await client.connect();
    return client;
  };
  /** Takes several statements, and gives the rows of the last as objects. */
  const query = async (database, sql) => {
    const client = await connect(database);
    try {
      return [await client.query(sql)].flat().at(-1).rows;
    } finally {
      await client.end();
    }
  };
  return {
    port,
    url,
    connect,
    query,
    createDatabase: (name) => query('postgres', `CREATE DATABASE "${name}"`),
    /** Runs a script that needs psql, such as a dump. */
    runScript: (database, file) =>
      execFileSync(program('psql'), ['-Xq', '-v', 'ON_ERROR_STOP=1', '-f', file, url(database)], { stdio: 'pipe' }),
    stop,
  };
}
