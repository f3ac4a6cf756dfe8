import { standingFiles } from '../model/deliveries.ts';
import type { KeyFinder, Marks } from '../model/erasure.ts';
import {
  isLanded,
  isPruned,
  type LandedLoad,
  type Load,
  type Part,
  type Receipt,
  stateOf,
  type Verdict,
} from '../model/load.ts';
import { failure, type Problem, stopIfAborted } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Journal } from './journal.ts';
import { asLoadRecord, asPart, manifestKey, nextEditionKey, planKey, receiptKey, SUMMARY } from './keys.ts';
import { digestOf } from './resource-folder.ts';
import { withoutBounds, withoutMarked, withParts } from './sieve.ts';

export interface ErasedFromLanding {
  rows: number;
  /** Those that held any of the rows. */
  loads: number[];
  /** Of the keys that had a row. */
  digests: Set<string>;
  /** By load, the rows whose key cannot be read. They could be anyone's, and stay. */
  keyless: Map<number, number>;
}

/**
 * The parts that cannot be searched for a key, and may go whole, as they are of loads that no longer count. Any other
 * such part is refused: once it was restored or understood, the key would be back.
 */
export async function unsearchableParts(journal: Journal, finder: KeyFinder): Promise<Set<Part>> {
  const standing = new Set(standingFiles(journal.loads).map(({ receipt }) => receipt));
  const found = new Set<Part>();
  for (const load of journal.loads.filter((some) => !isPruned(some))) {
    const isClosed = ['forgotten', 'set_aside'].includes(stateOf(load));
    if (!load.manifest && !isClosed) throw unsearchable(journal, load, 'its records are missing', 'restore them');
    for (const receipt of load.manifest?.slices ?? []) {
      const field = finder.missingField(receipt);
      for (const part of receipt.parts) {
        if (field === undefined && (await journal.isIntact(part))) continue;
        if (!isClosed || standing.has(receipt)) {
          if (field === undefined) throw unsearchable(journal, load, 'a part is missing or damaged', 'restore it');
          const cause = `${receipt.name} has no field ${field}`;
          throw unsearchable(journal, load, cause, 'add its name there to das.aliases');
        }
        found.add(part);
      }
    }
  }
  return found;
}

function unsearchable({ folder: { owner } }: Journal, { id }: Load, cause: string, repair: string) {
  return failure('historyAtRisk', `${owner.id}: load ${id} cannot be searched for a key: ${cause}`, {
    help: `${repair}; or give that load up with \`das landing forget ${owner.id} --load ${id}\`, and its unreadable parts go whole`,
  });
}

/** Takes the keys' rows out of every load, and the keys out of its records. After a kill, doing it again finishes it. */
export async function eraseFromLoads(
  journal: Journal,
  finder: KeyFinder,
  { signal, dryRun, onProgress }: Observer & { dryRun?: boolean },
): Promise<ErasedFromLanding> {
  const hopeless = await unsearchableParts(journal, finder);
  const done: ErasedFromLanding = { rows: 0, loads: [], digests: new Set(), keyless: new Map() };
  if (!dryRun) await journal.mend();
  for (const load of journal.loads.filter(isLanded)) {
    stopIfAborted(signal);
    onProgress?.({ type: 'erase', resource: journal.folder.owner.id });
    const searchable = (isPruned(load) ? [] : load.manifest.slices).map((receipt) => ({
      ...receipt,
      parts: receipt.parts.filter((part) => !hopeless.has(part)),
    }));
    const parts = searchable.flatMap((receipt) => (receipt.keysOnly ? [] : receipt.parts));
    const onKeyless = (part: Part) =>
      parts.includes(part) && done.keyless.set(load.id, (done.keyless.get(load.id) ?? 0) + 1);
    const marked = await journal.withParts(
      searchable.flatMap(({ parts }) => parts),
      () => finder.marks(searchable, (part) => journal.localPath(part), onKeyless),
    );
    const digests = parts.flatMap((part) => [...(marked.get(part)?.erased.values() ?? [])]);
    for (const digest of digests) done.digests.add(digest);
    done.rows += digests.length;
    if (digests.length > 0) done.loads.push(load.id);
    if (!dryRun) await rewrite(journal, load, marked, finder);
  }
  if (!dryRun) await removeRemains(journal, hopeless);
  return done;
}

/** The manifest goes last: until then the load is wholly the old one, and then wholly the new. */
async function rewrite(journal: Journal, load: LandedLoad, marked: Map<Part, Marks>, finder: KeyFinder) {
  const { folder } = journal;
  const { complete, slices, ...plan } = load.manifest;
  const hidesBounds = await finder.isNamedIn(slices.map(({ bounds }) => bounds));
  const receipts: Receipt[] = [];
  let isChanged = false;
  for (const [index, receipt] of slices.entries()) {
    const parts: Part[] = [];
    for (const part of receipt.parts) {
      const marks = marked.get(part);
      parts.push(...(marks ? await nextEdition(journal, part, marks) : [part]));
    }
    const next = await withParts(hidesBounds ? withoutBounds(receipt) : receipt, parts, finder);
    receipts.push(next);
    if (!hidesBounds && next.cursor === receipt.cursor && !receipt.parts.some((part) => marked.has(part))) continue;
    await folder.replaceRecord(receiptKey(load.id, index), next);
    isChanged = true;
  }
  if (!isChanged) return;
  if (hidesBounds) {
    const unbounded = slices.map(({ name, digest, keysOnly }) => ({ name, digest, keysOnly }));
    await folder.replaceRecord(planKey(load.id), { ...plan, slices: unbounded });
  }
  load.manifest = { ...plan, complete, slices: receipts };
  await folder.replaceRecord(manifestKey(load.id), load.manifest);
  await folder.remove([...marked.keys()].map(({ key }) => key));
}

async function nextEdition({ folder }: Journal, part: Part, marks: Marks): Promise<Part[]> {
  const { gzipped, rows } = await withoutMarked((await folder.read(part.key)) ?? Buffer.alloc(0), part, marks);
  if (rows === 0) return [];
  const key = nextEditionKey(part.key);
  await folder.replace(key, gzipped);
  return [{ key, sha256: await digestOf(gzipped), bytes: gzipped.length, rows }];
}

/** All else that could hold a key: parts and records that no manifest stands for, and rows that verdicts quote. */
async function removeRemains(journal: Journal, hopeless: Set<Part>): Promise<void> {
  const { folder, loads } = journal;
  await journal.sweep();
  const landed = new Map(loads.filter(isLanded).map((load) => [load.id, load]));
  const parts = [...landed.values()]
    .filter((load) => !isPruned(load))
    .flatMap(({ manifest }) => manifest.slices.flatMap((receipt) => receipt.parts));
  const kept = new Set(parts.filter((part) => !hopeless.has(part)).map(({ key }) => key));
  const quoting = new Set(loads.filter(({ verdicts }) => verdicts.some(quotesRows)).map(({ id }) => id));
  for (const { key } of await folder.objects()) {
    const record = asLoadRecord(key);
    if (record?.kind === 'verdict') {
      const verdict = quoting.has(record.load) ? await folder.readRecord<Verdict>(key) : undefined;
      if (verdict && quotesRows(verdict))
        await folder.replaceRecord(key, { ...verdict, problem: { ...verdict.problem, details: undefined } });
    } else if (record ? !landed.has(record.load) : asPart(key) ? !kept.has(key) : key === SUMMARY) {
      await folder.remove([key]);
    }
  }
}

function quotesRows(verdict: Verdict): verdict is Verdict & { problem: Problem } {
  return 'problem' in verdict && verdict.problem?.details !== undefined;
}
