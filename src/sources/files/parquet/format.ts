import { failure } from '../../../model/problem.ts';
import { streamRows } from '../../duckdb/stream-rows.ts';
import type { FileFormat } from '../format.ts';
import { describeParquet } from './describe-parquet.ts';
import { withParquet } from './parquet-table.ts';

export const format: FileFormat = {
  tables: async (file) => [
    { pins: {}, describe: (resource) => withParquet(file, (table) => describeParquet(table, resource)) },
  ],
  read: (file, emit) =>
    withParquet(file, async ({ connection, from, columns, rows }) => {
      const fates = file.fates(
        columns.map(({ name }) => name),
        false,
      );
      const landed = columns.filter((_, index) => fates[index] !== 'drop');
      const tooWide = landed.find(({ isTooWide }) => isTooWide);
      if (tooWide) {
        throw failure('unreadable', `${tooWide.name} is a decimal of more than 38 digits, which would be rounded`, {
          place: file.name,
          help: 'export it as text or as a narrower decimal, or name it in das.exclude',
        });
      }
      // Numbered rows come from one thread anyway, and the others would only take turns from gzip.
      await connection.run('SET threads = 1');
      await streamRows(connection, { from, columns, fates, rows, context: file.contextOf() }, emit);
      return { fields: landed.map(({ name }) => name), encoding: 'sql', positions: 'row' };
    }),
};
