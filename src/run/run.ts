import type { Job } from './resources.ts';
import type { Patience } from './wait.ts';
import type { Zone } from './zone.ts';

export interface RunOptions extends Patience {
  /** `<source>` or `<source>.<resource>`, with globs. None means everything. */
  selectors?: readonly string[];
  /** Read everything again, whatever the cursors and digests say, and accept a changed origin. */
  fullRefresh?: boolean;
  /** Read and check, and keep nothing. */
  dryRun?: boolean;
  allowMassDelete?: boolean;
}

/** What the stages of one run share. */
export interface Run extends Job {
  zone: Zone;
  options: RunOptions;
}
