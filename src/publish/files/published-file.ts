import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { PublishContext } from '../../model/publisher.ts';
import type { Store, StoredObject } from '../../model/store.ts';
import { notOurs, ownerText, requireOurs } from '../refusals.ts';
import type { Shape } from '../reshape.ts';

/** One content that das gave a file. */
interface Version {
  sha256: string;
  owner: string;
  shape: Shape;
}

export interface PublishedFile {
  /** A local copy of what is there. */
  copy?: string;
  /** Its columns, if das wrote it. */
  shape?: Shape;
  /** Puts a local file in its place, unless that has the same bytes. */
  replace(draft: string, shape: Shape): Promise<void>;
}

async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

/** A draft that a killed run left on a disk. A younger one may be another workspace's, and still growing. */
const isAbandoned = ({ key, modified }: StoredObject) =>
  /(^|\/)\.draft-[\da-f-]{36}$/.test(key) && Date.now() - modified > 3_600_000;

function versionsIn(receipt: Buffer | undefined): Version[] {
  try {
    return [...JSON.parse(String(receipt)).versions];
  } catch {
    return [];
  }
}

/**
 * A file is das's if the receipt beside it has its digest. The receipt is written first and names both the old content
 * and the new, so it holds wherever a kill falls. Readers of a folder ignore a name that starts with a dot.
 */
export async function openFile(
  context: PublishContext,
  store: Store,
  key: string,
  source: string,
): Promise<PublishedFile> {
  const receiptKey = key.replace(/[^/]*$/, '.$&.das');
  const folder = key.replace(/\/?[^/]*$/, '');
  const objects = await store.objects(folder, { shallow: true });
  if (!context.dryRun) for (const left of objects.filter(isAbandoned)) await store.remove(left.key);
  const exists = objects.some((object) => object.key === key);
  const copy = exists ? join(context.scratch, randomUUID()) : undefined;
  if (copy) await store.withFiles([key], ([path = '']) => copyFile(path, copy));
  const sha256 = copy && (await sha256Of(copy));
  const versions = versionsIn(await store.read(receiptKey));
  const current = versions.findLast((version) => version.sha256 === sha256);
  const { adopt } = context.publication;
  if (copy && !current && versions.length > 0 && !adopt)
    throw notOurs(store.place(key), 'it has been changed since das wrote it');
  if (copy) requireOurs(store.place(key), current?.owner, source, adopt);
  return {
    copy,
    shape: current?.shape,
    async replace(draft, shape) {
      const next = { sha256: await sha256Of(draft), owner: ownerText(source), shape };
      if (JSON.stringify(next) === JSON.stringify(current)) return;
      await store.replace(receiptKey, `${JSON.stringify({ versions: [...(current ? [current] : []), next] })}\n`);
      await store.replace(key, { file: draft });
    },
  };
}

/** Splits `to` into the folder and the name of its file. */
export function placeOf(to: string): [folder: string, name: string] {
  const [, folder = '', name = ''] = /^(.*)[\\/]([^\\/]*)$/s.exec(to) ?? [];
  return [folder || '/', name];
}

/** A model's ORDER BY counts in a file. */
export async function inOrder({ engine }: PublishContext, work: () => Promise<void>): Promise<void> {
  await engine.run('SET preserve_insertion_order = true');
  await work().finally(() => engine.run('SET preserve_insertion_order = false'));
}
