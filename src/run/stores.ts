import { localStore } from '../landing/local-store.ts';
import { bucketType, type Store, type StoreAddress } from '../model/store.ts';
import { storeAdapter } from '../registry.ts';
import { redactor } from '../workspace/secrets.ts';
import type { Workspace } from '../workspace/settings.ts';

/** Opens a folder or a bucket, and contacts nothing. `role` is what messages call it. The caller closes it. */
export async function openStore(address: StoreAddress, role: string): Promise<Store> {
  const type = bucketType(address.url);
  if (!type) return localStore(address.url, role);
  return (await storeAdapter(type)).open({ ...address, role, redactor });
}

/** The workspace's landing zone, with no lock: to read it, or to add a record whose name no other run takes. */
export async function withLanding<Result>(
  { landing: url, landingCredentials: credentials, environment }: Workspace,
  work: (store: Store) => Promise<Result>,
  { signal, onProgress, beforeChange }: Pick<StoreAddress, 'signal' | 'onProgress' | 'beforeChange'> = {},
): Promise<Result> {
  const store = await openStore(
    { url, credentials, environment, signal, onProgress, beforeChange },
    'the landing zone',
  );
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
