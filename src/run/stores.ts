import { localStore } from '../landing/local-store.ts';
import type { Observer } from '../model/progress.ts';
import type { Store, StoreAddress } from '../model/store.ts';
import type { Workspace } from '../workspace/settings.ts';

/** Opens a folder or a bucket, and contacts nothing. `role` is what messages call it. The caller closes it. */
export async function openStore(address: StoreAddress, role: string): Promise<Store> {
  return localStore(address.url, role);
}

/** The workspace's landing zone, with no lock: to read it, or to add a record whose name no other run takes. */
export async function withLanding<Result>(
  { landing, environment }: Workspace,
  work: (store: Store) => Promise<Result>,
  { onProgress }: Observer = {},
): Promise<Result> {
  const store = await openStore({ url: landing, environment, onProgress }, 'the landing zone');
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
