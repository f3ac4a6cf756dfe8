import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { localStore } from '../landing/local-store.ts';
import { lockLanding } from '../landing/lock.ts';
import { scratchStore } from '../landing/scratch-store.ts';
import type { Store } from '../model/store.ts';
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

/** Holds the workspace's lock around some work. A dry run writes to a scratch folder, and creates nothing that lasts. */
export async function withZone<Result>(
  workspace: Workspace,
  options: Patience & { dryRun?: boolean },
  work: (zone: Zone) => Promise<Result>,
): Promise<Result> {
  const { landing, database } = workspace;
  const unlock =
    options.dryRun && !existsSync(landing) ? undefined : await whenFree(() => lockLanding(landing), options);
  let scratch: string | undefined;
  try {
    if (!options.dryRun) return await withLanding(workspace, (store) => work({ store, database }), options);
    scratch = await mkdtemp(join(tmpdir(), 'das-dry-run-'));
    const store = scratchStore(localStore(landing), localStore(join(scratch, 'landing')));
    const scratchDatabase = join(scratch, basename(database));
    return await work({ store, database: existsSync(database) ? database : scratchDatabase, scratchDatabase });
  } finally {
    if (scratch) await rm(scratch, { recursive: true, force: true });
    unlock?.();
  }
}
