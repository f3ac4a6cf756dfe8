import { randomBytes } from 'node:crypto';

/** An engine that das starts no server for. `start(url)` gets the URL of a user who may create and drop databases. */
export function onOwnServer(variable, { start, ...engine }) {
  const url = process.env[variable];
  return {
    ...engine,
    unavailable: url ? undefined : `no ${engine.name} server can be installed here; set ${variable} to use your own`,
    start: () => start(url, { name: 'test', settings: { endpoint: url }, root: process.cwd(), redact: String }),
  };
}

/** A name that nothing on the server has, and that needs no quotes. */
export const freshName = () => `DAS_TEST_${randomBytes(6).toString('hex').toUpperCase()}`;

export const withParameter = (url, parameter) => `${url}${url.includes('?') ? '&' : '?'}${parameter}`;

/** For a database with no list of VALUES. */
export const unionOf = (dual) => (table, rows) =>
  `INSERT INTO ${table} ${rows.map((row) => `SELECT ${row} FROM ${dual}`).join(' UNION ALL ')}`;
