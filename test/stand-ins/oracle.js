import oracledb from 'oracledb';
import { onTestFinished, vi } from 'vitest';
import { take } from './listen.js';

/** Takes the place of the driver's connection. `answer(sql)` gives rows, with `results` where their types are asked for. */
export async function standIn(answer) {
  const open = new Set();
  const spy = vi.spyOn(oracledb, 'getConnection').mockImplementation(async () => {
    const connection = {
      async execute(sql, _binds, { resultSet }) {
        const answered = answer(sql);
        if (!resultSet) return { rows: answered, metaData: answered.results };
        if (!/^\s*SELECT/.test(sql)) return {};
        const rows = answered[Symbol.iterator]();
        const getRows = async (count) => {
          if (!open.has(connection)) throw Object.assign(new Error('connection was closed'), { code: 'NJS-500' });
          return take(rows, count);
        };
        return { resultSet: { getRows, close: async () => {} } };
      },
      close: async () => open.delete(connection),
    };
    open.add(connection);
    return connection;
  });
  onTestFinished(() => spy.mockRestore());
  return { url: 'oracle://das:pw@127.0.0.1/?service_name=ERP', kill: () => open.clear(), connections: () => open.size };
}
