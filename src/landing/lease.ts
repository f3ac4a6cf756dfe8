import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { failure } from '../model/problem.ts';
import type { Store, StoredObject } from '../model/store.ts';
import { type Holder, hasEnded, thisProcess } from './holder.ts';

const FOLDER = '_leases';
const REVOKED = '.revoked';
const REVOKED_KEPT_MS = 30 * 86_400_000;
/** Two runs that start together see each other and both step back. A pause of chance length parts them. */
const TRIES = 3;

interface Terms extends Holder {
  /** Absent where it is all of them. */
  resources?: readonly string[];
  /** It lapses this long after its last renewal, by the store's clock. */
  seconds: number;
}

export interface Lease {
  /** Resolves if there is time for one more request before another run may take over. */
  confirm(): Promise<void>;
  release(): Promise<void>;
}

/**
 * What a lock is in a bucket: see adrs/0009-object-stores.md. A run writes its own lease and then looks for others',
 * so of two runs at least one sees the other.
 */
export async function takeLease(store: Store, resources: Terms['resources'], seconds: number): Promise<Lease> {
  const terms: Terms = { ...thisProcess(), resources, seconds };
  for (let tries = 1; ; tries++) {
    const key = `${FOLDER}/${randomUUID()}.json`;
    const lease = await keepUp(store, key, terms);
    const rival = await findRival(store, key, terms).catch((error) =>
      lease.release().then(() => Promise.reject(error)),
    );
    if (!rival) return lease;
    await lease.release();
    if (tries < TRIES) {
      await sleep(Math.random() * 200);
      continue;
    }
    const what = rival.resources?.find((id) => resources?.includes(id) ?? true) ?? 'this landing zone';
    throw failure('busy', `another das run (PID ${rival.pid} on ${rival.host}) is using ${what}`, {
      help: `run the same command when it has finished; if it was killed, its lease lapses within ${rival.seconds} s`,
    });
  }
}

async function keepUp(store: Store, key: string, terms: Terms): Promise<Lease> {
  // One clock stands still while the machine sleeps, and the other can be set back.
  const now = () => ({ steady: performance.now(), wall: Date.now() });
  let renewed = now();
  let [renewals, isLost] = [0, false];
  let renewal: Promise<void> | undefined;
  const write = () => store.replace(key, `${JSON.stringify({ ...terms, renewals: renewals++ })}\n`);
  const renew = async () => {
    const start = now();
    await write();
    if (await store.read(key + REVOKED)) isLost = true;
    renewed = start;
  };
  const renewOnce = () => (renewal ??= renew().finally(() => (renewal = undefined)));
  const age = () => Math.max(now().steady - renewed.steady, now().wall - renewed.wall) / 1000;

  await write();
  // If renewals keep failing, the next write of the run says why.
  const timer = setInterval(() => isLost || renewOnce().catch(() => undefined), (terms.seconds * 1000) / 9).unref();
  return {
    async confirm() {
      for (let tries = 0; !isLost && age() > terms.seconds / 3; tries++) {
        if (tries === TRIES) throw failure('storeFailed', 'the landing zone answers too slowly to keep its lease');
        await renewOnce();
      }
      if (!isLost) return;
      throw failure('busy', 'this run was out of touch with the landing zone for so long that another took over', {
        help: 'run the same command again',
      });
    },
    async release() {
      clearInterval(timer);
      // One that cannot be removed lapses.
      await renewal?.catch(() => undefined);
      await store.remove(key).catch(() => undefined);
    },
  };
}

async function findRival(store: Store, ownKey: string, own: Terms): Promise<Terms | undefined> {
  const all = await store.objects(FOLDER);
  const now = all.find(({ key }) => key === ownKey)?.modified;
  if (now === undefined) {
    throw failure('unsupported', "this server's listings lack what was just written, so runs cannot be kept apart", {
      place: store.place(''),
    });
  }
  for (const other of all.filter(({ key }) => key !== ownKey)) {
    if (other.key.endsWith(REVOKED) && now - other.modified > REVOKED_KEPT_MS) await store.remove(other.key);
    const content = other.key.endsWith('.json') && (await store.read(other.key));
    if (!content) continue;
    const terms = parseTerms(content, own);
    const overlaps = !own.resources || !terms.resources || terms.resources.some((id) => own.resources?.includes(id));
    // The store's clock may count whole seconds.
    const hasLapsed = now - other.modified > (terms.seconds + 1) * 1000;
    if (hasEnded(terms)) await store.remove(other.key);
    else if (overlaps && !(hasLapsed && (await revoke(store, other)))) return terms;
  }
  return undefined;
}

/** A holder renews and then looks for this note; here the order is the reverse. So both cannot go on. */
async function revoke(store: Store, { key, version }: StoredObject): Promise<boolean> {
  await store.replace(key + REVOKED, 'This lease lapsed, and another run took over.\n');
  if ((await store.objects(FOLDER)).some((lease) => lease.key === key && lease.version !== version)) return false;
  await store.remove(key);
  return true;
}

/** One that cannot be read counts for everything, until it lapses. */
function parseTerms(content: Buffer, { seconds }: Terms): Terms {
  const unknown = { host: 'an unknown host', pid: 0, seconds };
  try {
    return { ...unknown, ...JSON.parse(content.toString()) };
  } catch {
    return unknown;
  }
}
