import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { fingerprint } from '../../model/fingerprint.ts';
import { failure, stopIfAborted } from '../../model/problem.ts';
import { type FileTree, holdsNothing } from './folder.ts';

/** Small files are fetched together, as each would otherwise wait for its own round trip. */
const BATCH_BYTES = 64 * 1024 * 1024;
const EMPTY = 'empty:';
const scratch = Buffer.allocUnsafeSlow(256 * 1024);

export interface FileDigest {
  name: string;
  digest: string;
  isEmpty: boolean;
}

/** Content decides whether a file has changed: copies and restores keep the old modified time. */
export async function digestFile(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  const file = openSync(path, 'r');
  try {
    for (let reads = 1, length = 0; (length = readSync(file, scratch)) > 0; reads++) {
      hash.update(scratch.subarray(0, length));
      if (reads % 256 === 0) await nextTurn();
      stopIfAborted(signal);
    }
  } finally {
    closeSync(file);
  }
  return hash.digest('hex');
}

export function changedMeanwhile(name: string) {
  return failure('sourceFailed', `${name} changed while it was being read`, {
    help: 'run the same command when it is fully written',
  });
}

/**
 * A bucket gives every upload a new version, so a version that `known` has needs no download. The version cannot be
 * the digest itself: a file that is sent again or renamed would pass for a new one. `known` ends up with just these.
 */
export async function digestFiles(
  tree: FileTree,
  names: string[],
  known = new Map<string, string>(),
  signal?: AbortSignal,
): Promise<FileDigest[]> {
  const keys = new Map(names.map((name) => [name, tree.isRemote ? fingerprint(tree.signature(name).stamp) : name]));
  const keyOf = (name: string) => keys.get(name) ?? name;
  const current = new Set(keys.values());
  for (const key of known.keys()) if (!current.has(key)) known.delete(key);

  const learn = async (name: string) => {
    const path = tree.pathOf(name);
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (size === undefined) throw changedMeanwhile(name);
    known.set(keyOf(name), (holdsNothing(path, size) ? EMPTY : '') + (await digestFile(path, signal)));
  };
  for (const batch of inBatches(
    tree,
    names.filter((name) => !known.has(keyOf(name))),
  )) {
    await tree.withFiles(batch, async () => {
      for (const name of batch) await learn(name);
    });
  }
  return names.map((name) => {
    const found = known.get(keyOf(name)) ?? '';
    return { name, digest: found.replace(EMPTY, ''), isEmpty: found.startsWith(EMPTY) };
  });
}

function inBatches(tree: FileTree, names: string[]): string[][] {
  if (!tree.isRemote) return [names];
  const batches: string[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const name of names) {
    const { size } = tree.signature(name);
    bytes += size;
    if (bytes > BATCH_BYTES) {
      batches.push([]);
      bytes = size;
    }
    batches.at(-1)?.push(name);
  }
  return batches;
}
