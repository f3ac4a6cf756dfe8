import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import mysql from 'mysql2/promise';
import { freePort, HOST, installed, startServer } from './server.js';

const FLAVOURS = {
  mariadb: {
    initialize: ['mariadb-install-db', '--auth-root-authentication-method=normal', '--skip-test-db'],
    // Debian keeps it off an ordinary user's PATH.
    serve: ['/usr/sbin/mariadbd'],
  },
  mysql: {
    initialize: [installed('mysql', 'mysqld'), '--initialize-insecure'],
    serve: [installed('mysql', 'mysqld'), '--mysqlx=OFF', '--skip-log-bin', '--performance-schema=OFF'],
  },
};
const NOT_DURABLE = ['--innodb-flush-log-at-trx-commit=0', '--innodb-doublewrite=0'];

/**
 * Starts a throwaway `mariadb` or `mysql` server, whose `root` needs no password. `files` go into its folder, which
 * `options` is given to make the server's further arguments.
 */
export async function startMysql(flavour, { files = {}, options = () => [], env } = {}) {
  const folder = mkdtempSync(join(tmpdir(), `das-${flavour}-`));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  // A server that starts deletes the temporary tables that it finds, another server's too.
  const place = [`--datadir=${join(folder, 'data')}`, `--tmpdir=${folder}`];
  const command = ([program, ...own]) => [
    program,
    ['--no-defaults', ...place, `--user=${userInfo().username}`, ...NOT_DURABLE, ...own],
  ];
  const { initialize, serve } = FLAVOURS[flavour];
  await promisify(execFile)(...command(initialize));
  const port = await freePort();
  const socket = join(folder, 'socket');
  const listen = [`--port=${port}`, `--bind-address=${HOST}`, `--socket=${socket}`, '--max-allowed-packet=256M'];
  const server = await startServer(...command([...serve, ...listen, ...options(folder)]), port, {
    env: { ...process.env, ...env },
  });
  // The port opens first.
  while (!existsSync(socket)) await sleep(20);

  /** A session of its own, which the caller ends. Numbers and dates come as the server's text. */
  const connect = (database) =>
    mysql.createConnection({
      socketPath: socket,
      user: 'root',
      database,
      multipleStatements: true,
      dateStrings: true,
      supportBigNumbers: true,
      jsonStrings: true,
    });
  /** Takes several statements, and gives the rows of the last as objects. */
  const query = async (database, sql) => {
    const session = await connect(database);
    try {
      const [results] = await session.query(`DO 0; ${sql}`);
      return results.at(-1);
    } finally {
      await session.end();
    }
  };
  return {
    port,
    socket,
    connect,
    query,
    url: (database) => `${flavour}://root@${HOST}:${port}/${database}`,
    createDatabase: (name) => query(undefined, `CREATE DATABASE \`${name}\` CHARACTER SET utf8mb4`),
    /** Ends the sessions that reached a database over TCP, as only das does, and gives their number. */
    async killReaders(database) {
      const others = `SELECT id FROM information_schema.processlist WHERE db = '${database}' AND host <> 'localhost'`;
      const sessions = await query(undefined, others);
      for (const { id } of sessions) await query(undefined, `KILL ${id}`);
      return sessions.length;
    },
    async stop() {
      await server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
