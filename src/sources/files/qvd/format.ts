import type { FileFormat } from '../format.ts';
import { withQvd } from './qvd-file.ts';
import { readQvd } from './read-qvd.ts';

export const format: FileFormat = {
  tables: async (file) => [
    {
      pins: {},
      async describe(resource) {
        const { describeQvd } = await import('./describe-qvd.ts');
        return withQvd(file, (qvd) => describeQvd(qvd, resource, file.signal));
      },
    },
  ],
  read: (file, emit) => withQvd(file, (qvd) => readQvd(qvd, file, emit)),
};
