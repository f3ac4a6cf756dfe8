import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { localStore } from '../landing/local-store.ts';
import { lockLanding } from '../landing/lock.ts';
import { scratchStore } from '../landing/scratch-store.ts';
import { bucketType, requestSeconds, type Store } from '../model/store.ts';
import type { Workspace } from '../workspace/settings.ts';
import { withLanding } from './stores.ts';
import { type Patience, whenFree } from './wait.ts';

/** Where a run writes. */
export interface Zone {
  store: Store;
  database: string;
  /** In a dry run, the path of a database that is not there yet and is not kept. */
  scratchDatabase?: string;
}

export interface ZoneOptions extends Patience {
  dryRun?: boolean;
  shard?: string;
  /** The ids of all that the work may change. Without them, it is every resource. */
  resources?: readonly string[];
}

/** Keeps other runs away during some work. A dry run writes to a scratch folder, and creates nothing that lasts. */
export function withZone<Result>(
  workspace: Workspace,
  options: ZoneOptions,
  work: (zone: Zone) => Promise<Result>,
): Promise<Result> {
  const { landing, database } = workspace;
  const inZone = (store: Store) => (options.dryRun ? rehearse(store, database, work) : work({ store, database }));
  const hasNothingToHold = options.dryRun && (bucketType(landing) || !existsSync(landing));
  if (hasNothingToHold) return withLanding(workspace, inZone, options);
  return (bucketType(landing) ? withLease : withLock)(workspace, options, inZone);
}

async function withLock<Result>(workspace: Workspace, options: ZoneOptions, work: (store: Store) => Promise<Result>) {
  const resources = options.shard === undefined ? undefined : options.resources;
  const unlock = await whenFree(() => lockLanding(workspace.landing, resources), options);
  return withLanding(workspace, work, options).finally(unlock);
}

async function withLease<Result>(workspace: Workspace, options: ZoneOptions, work: (store: Store) => Promise<Result>) {
  const { takeLease } = await import('../landing/lease.ts');
  // A request may begin in the first third of a lease, and so ends within it.
  const seconds = 1.5 * requestSeconds(workspace.environment);
  const leased = async (leases: Store) => {
    const { confirm, release } = await whenFree(() => takeLease(leases, options.resources, seconds), options);
    return withLanding(workspace, work, { ...options, beforeChange: confirm }).finally(release);
  };
  return withLanding(workspace, leased, options);
}

async function rehearse<Result>(landing: Store, database: string, work: (zone: Zone) => Promise<Result>) {
  const scratch = await mkdtemp(join(tmpdir(), 'das-dry-run-'));
  try {
    const store = scratchStore(landing, localStore(join(scratch, 'landing')));
    const scratchDatabase = join(scratch, basename(database));
    return await work({ store, database: existsSync(database) ? database : scratchDatabase, scratchDatabase });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
