import { fingerprint } from '../model/fingerprint.ts';
import type { Source } from '../model/source.ts';
import type { Store } from '../model/store.ts';

/**
 * Lets a source of files in a bucket know the digests that earlier runs found, so that it fetches only what has
 * changed. They are kept in the landing zone, as that is all a fresh container has. To lose them costs only time.
 */
export function withKnownDigests(source: Source, store: Store, use: 'read' | 'keep up'): Source {
  const plan: Source['plan'] = async (request) => {
    const key = `${request.contract.source}/${request.contract.resource}/_digests.json`;
    const known = parsed(await store.read(key));
    const digests = new Map(known);
    const extraction = await source.plan({ ...request, digests });
    const found = [...digests];
    const checksum = fingerprint(found);
    if (use === 'keep up' && checksum !== fingerprint(known))
      await store.replace(key, `${JSON.stringify({ digests: found, checksum })}\n`);
    return extraction;
  };
  return { ...source, plan };
}

function parsed(content: Buffer | undefined): [string, string][] {
  try {
    const { digests, checksum } = JSON.parse(String(content));
    return checksum === fingerprint(digests) ? digests : [];
  } catch {
    return [];
  }
}
