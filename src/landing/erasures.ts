import { randomBytes, randomUUID } from 'node:crypto';
import type { ErasedColumn, Erasure } from '../model/erasure.ts';
import { fingerprint } from '../model/fingerprint.ts';
import { failure } from '../model/problem.ts';
import { MASK_KEY, maskOf } from './field-policy.ts';
import type { Journal } from './journal.ts';
import { erasureKey } from './keys.ts';

/** What the digests of an erasure are made from, apart from the secret and the keys. */
export type Basis = Pick<Erasure, 'key' | 'salt' | 'secretCheck'>;

export const basisName = ({ key, salt }: Basis) => fingerprint([key, salt]);

const checkOf = (salt: string, secret: string | undefined) => (secret ? maskOf(`check ${salt}`, secret) : undefined);

/** An earlier erasure's where one fits, as each basis costs every later load a digest of each row. */
export function basisFor({ erasures }: Journal, key: ErasedColumn[], secret: string | undefined): Basis {
  const fits = (earlier: Erasure) =>
    fingerprint(earlier.key) === fingerprint(key) && earlier.secretCheck === checkOf(earlier.salt, secret);
  const salt = erasures.findLast(fits)?.salt ?? randomBytes(16).toString('hex');
  return { key, salt, secretCheck: checkOf(salt, secret) };
}

/** What goes into each digest beside the key. Without the erasure's secret, its keys would land unnoticed. */
export function pepperOf({ folder }: Journal, basis: Basis & { number?: number }, secret: string | undefined): string {
  const { salt, secretCheck, number = 0 } = basis;
  if (secretCheck === undefined) return salt;
  if (secretCheck === checkOf(salt, secret)) return maskOf(salt, secret);
  const state = secret ? 'has changed' : 'is not set';
  throw failure('missingVariable', `${folder.owner.id}: erased keys are known by ${MASK_KEY}, which ${state}`, {
    place: folder.place(erasureKey(number)),
    help: 'set it as it was when they were erased; or delete this file, and run `das erase` again for its keys',
  });
}

/** From here on the keys no longer land, and any command that writes the resource finishes the work. */
export async function beginErasure(journal: Journal, what: Basis & Pick<Erasure, 'digests' | 'keyCount'>) {
  const number = (journal.erasures.at(-1)?.number ?? 0) + 1;
  const erasure = { number, uid: randomUUID(), at: new Date().toISOString(), ...what };
  await journal.folder.createRecord(erasureKey(number), erasure);
  journal.erasures.push(erasure);
}

/** Where its key can now be read in more rows, an erasure begins again. The new `uid` tells each warehouse so. */
export async function reopenErasures({ erasures, folder }: Journal, readNow: (column: ErasedColumn) => ErasedColumn) {
  for (const erasure of erasures) {
    const key = erasure.key.map(readNow);
    if (fingerprint(key) === fingerprint(erasure.key)) continue;
    Object.assign(erasure, { key, uid: randomUUID(), finishedAt: undefined });
    await folder.replaceRecord(erasureKey(erasure.number), erasure);
  }
}

export async function markFinished({ erasures, folder }: Journal): Promise<void> {
  for (const erasure of erasures.filter(({ finishedAt }) => !finishedAt)) {
    erasure.finishedAt = new Date().toISOString();
    await folder.replaceRecord(erasureKey(erasure.number), erasure);
  }
}
