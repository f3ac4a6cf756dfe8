import type { FileFormat } from '../format.ts';
import { skippedNotice } from './asides.ts';
import { readCsv } from './read-csv.ts';

export const format: FileFormat = {
  tables: async (file) => [
    {
      pins: {},
      describe: async (resource) => (await import('./describe-csv.ts')).describeCsv(file, resource, file.signal),
    },
  ],
  async read(file, emit) {
    const { fields, skipped } = await readCsv(file, emit);
    const fates = file.fates(fields, true);
    const landed = fields.filter((_, index) => fates[index] !== 'drop');
    return { fields: landed, encoding: 'text', positions: 'line', notices: skipped.map(skippedNotice) };
  },
};
