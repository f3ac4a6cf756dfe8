import type { Problem } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { DiscoverOptions } from '../model/source.ts';

export interface BootstrapOptions extends Observer, DiscoverOptions {
  include?: string[];
  exclude?: string[];
  /** Only show what there is. */
  list?: boolean;
  /** Also merge the source's changes into the contracts that exist. */
  update?: boolean;
  /** Globs of `field` or `resource.field`, in which an update follows the source even over an edit, or if it breaks. */
  take?: string[];
  /** Write nothing, and give each contract's `diff`. */
  dryRun?: boolean;
}

export interface BootstrappedResource {
  /** The source's own name for it. */
  name: string;
  /** An update calls a contract `deleted` if a user has done so, and `unlisted` if the source does not offer its resource. */
  outcome: 'written' | 'exists' | 'listed' | 'failed' | 'updated' | 'unchanged' | 'retired' | 'deleted' | 'unlisted';
  file?: string;
  columns?: number;
  key?: string[];
  rows?: number;
  bytes?: number;
  /** What an update merged, in words. */
  changes?: string[];
  /** Ingest takes what was merged only under a new major version. */
  breaking?: boolean;
  /** The source's fields that no column reads, after an update. */
  leftOut?: string[];
  /** In a dry run, the unified diff of the contract's file. */
  diff?: string;
  notices: string[];
  /** What an update left for a person to decide. */
  warnings?: Problem[];
  problems: Problem[];
}
