import type { EngineOptions } from './engine.ts';
import type { Recording } from './recorded.ts';
import type { Job } from './resources.ts';
import type { Patience } from './wait.ts';
import type { Zone } from './zone.ts';

export interface RunOptions extends EngineOptions, Patience, Recording {
  /** `<source>` or `<source>.<resource>`, with globs. None means everything. */
  selectors?: readonly string[];
  /** Read everything again, whatever the cursors and digests say, and accept a changed origin. */
  fullRefresh?: boolean;
  /** Read and check, and keep nothing. */
  dryRun?: boolean;
  allowMassDelete?: boolean;
  /** Build a table without the versions of pruned loads. */
  allowHistoryLoss?: boolean;
}

/** What the stages of one run share. */
export interface Run extends Job {
  zone: Zone;
  options: RunOptions;
}
