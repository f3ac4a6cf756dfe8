import { lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { localStore } from '../../landing/local-store.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Store } from '../../model/store.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { RUNS } from './files.ts';

/**
 * Records wait on this machine while the landing zone cannot take them, so that an outage is alerted once and shows in
 * the history afterwards. Gives nothing where there is no such folder, or it fails too.
 */
export async function withSpare<Result>(
  { root, landing }: Workspace,
  need: 'make' | 'find',
  use: (spare: Store) => Promise<Result>,
): Promise<Result | undefined> {
  const user = process.getuid?.();
  const folder = join(tmpdir(), `das-runs-${fingerprint([user, root, landing]).slice(0, 24)}`);
  try {
    if (need === 'make') mkdirSync(folder, { recursive: true, mode: 0o700 });
    const found = lstatSync(folder, { throwIfNoEntry: false });
    // Another user could have made it, to silence alerts or to forge them.
    return found?.isDirectory() && found.uid === (user ?? found.uid) ? await use(localStore(folder)) : undefined;
  } catch {
    return undefined;
  }
}

export async function handOver(spare: Store, landing: Store): Promise<void> {
  for (const key of (await spare.list(RUNS)).filter((name) => name.endsWith('.json'))) {
    const content = await spare.read(key);
    if (content) await landing.create(key, content);
    await spare.remove(key);
  }
}
