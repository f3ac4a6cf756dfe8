import { failure } from '../../model/problem.ts';
import type { SourceAdapter } from '../../model/source.ts';

export const adapter: SourceAdapter = {
  open() {
    throw failure('unsupported', 'this das has no odata connector');
  },
};
