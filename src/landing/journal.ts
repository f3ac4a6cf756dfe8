import type { Erasure } from '../model/erasure.ts';
import type { Load, LoadHistory, Manifest, Part, Plan, Receipt, Ruling, Verdict } from '../model/load.ts';
import { isFailure } from '../model/problem.ts';
import type { Store } from '../model/store.ts';
import {
  asLoadRecord,
  asPart,
  isReadOnOpening,
  manifestKey,
  partKey,
  planKey,
  receiptKey,
  verdictKey,
} from './keys.ts';
import { DRAFT_PREFIX } from './local-store.ts';
import { digestOf, type Owner, ResourceFolder } from './resource-folder.ts';
import { type Records, readRecords, writeSummary } from './summary.ts';

interface Pieces {
  plan?: Plan;
  receipts: (Receipt | undefined)[];
}

const isDraft = (key: string) => `/${key}`.includes(`/${DRAFT_PREFIX}`);

const manifestOf = (plan: Plan, slices: Receipt[]): Manifest => ({
  ...plan,
  complete: plan.scope === 'complete' && !slices.some(({ unconfirmed }) => unconfirmed),
  slices,
});

/** One resource's folder in the landing zone: its loads, their records and their parts. */
export class Journal implements LoadHistory {
  readonly loads: Load[] = [];
  /** Oldest first. */
  readonly erasures: Erasure[] = [];
  readonly folder: ResourceFolder;
  /** The number of each load's last verdict. A damaged one that was deleted leaves a gap. */
  readonly #lastVerdicts = new Map<number, number>();
  /** The loads that may have left something. */
  readonly #begun = new Set<number>();
  /** What `mend` has to do. */
  readonly #unwritten: Manifest[] = [];
  #drafts: string[] = [];
  #unsummarised: Records | undefined;
  #unfinished = false;

  private constructor(folder: ResourceFolder) {
    this.folder = folder;
  }

  static async open(store: Store, owner: Owner): Promise<Journal> {
    const journal = new Journal(new ResourceFolder(store, owner));
    const objects = await journal.folder.objects(isReadOnOpening);
    const wanted = objects.filter(({ key }) => isReadOnOpening(key));
    const { records, isSummaryDue } = await readRecords(journal.folder, wanted);
    const keys = objects.map(({ key }) => key);
    const planned = new Set<number>();
    for (const key of keys) {
      const { load = 0, kind, number = 0 } = asLoadRecord(key) ?? {};
      journal.#begun.add(load);
      if (kind === 'plan') planned.add(load);
      const [, record] = records.get(key) ?? [];
      if (!record) continue;
      if (kind === 'manifest') {
        journal.#entry(load).manifest = record as Manifest;
      } else if (kind === 'verdict') {
        journal.#entry(load).verdicts.push(record as Verdict);
        journal.#lastVerdicts.set(load, number);
      } else {
        journal.erasures.push(record as Erasure);
      }
    }
    // Parts whose records are lost keep their number, so that no later load overwrites or sweeps them.
    for (const key of keys) {
      const id = asPart(key)?.load;
      if (id && !planned.has(id)) journal.#entry(id);
    }
    for (const { id, manifest } of journal.loads) if (manifest) planned.delete(id);
    for (const id of planned) await journal.#recover(id);
    journal.#unfinished = planned.has(journal.nextId);
    journal.#drafts = keys.filter(isDraft);
    if (isSummaryDue) journal.#unsummarised = records;
    return journal;
  }

  /** A manifest only repeats the plan and the receipts. While they are all there, losing it loses no load. */
  async #recover(id: number): Promise<void> {
    const { plan, receipts } = await this.#pieces(id);
    if (!plan || !receipts.every((receipt) => receipt !== undefined)) return;
    const manifest = manifestOf(plan, receipts);
    this.#entry(id).manifest = manifest;
    this.#unwritten.push(manifest);
  }

  /** Removes half-written files, and writes recovered manifests and the summary. It needs the workspace's lock. */
  async mend(): Promise<void> {
    await this.folder.remove(this.#drafts.splice(0));
    for (const manifest of this.#unwritten.splice(0))
      await this.folder.createRecord(manifestKey(manifest.id), manifest);
    const records = this.#unsummarised;
    this.#unsummarised = undefined;
    if (records) await writeSummary(this.folder, records);
  }

  /** Whether, on opening, the next load was being landed or had been cut off. */
  get hasUnfinished(): boolean {
    return this.#unfinished;
  }

  get nextId(): number {
    return (this.loads.at(-1)?.id ?? 0) + 1;
  }

  /** What a killed run left of the next load, less any slice whose parts have since been damaged. */
  async unfinished(): Promise<Pieces> {
    const { plan, receipts } = await this.#pieces(this.nextId);
    for (const [index, receipt] of receipts.entries()) {
      for (const part of receipt?.parts ?? []) if (!(await this.isIntact(part))) receipts[index] = undefined;
    }
    return { plan, receipts };
  }

  /** Removes what is left of the next load, apart from the receipts given, with their parts and their plan. */
  async sweep(keep: (Receipt | undefined)[] = []): Promise<void> {
    const id = this.nextId;
    if (!this.#begun.has(id)) return;
    const keys = await this.#keys();
    const kept = new Set(keep.flatMap((receipt) => receipt?.parts.map(({ key }) => key) ?? []));
    const parts = keys.filter((key) => asPart(key)?.load === id && !kept.has(key));
    const receipts = keys.filter((key) => {
      const record = asLoadRecord(key);
      return record?.load === id && record.kind === 'slice' && !keep[record.number];
    });
    // In this order a kill never leaves a receipt without its parts, nor a part without its plan.
    await this.folder.remove([...receipts, ...parts, ...keys.filter(isDraft), ...(keep.length ? [] : [planKey(id)])]);
  }

  /** Removes the parts of a slice that is to be read again. */
  async dropParts(plan: Plan, slice: number): Promise<void> {
    const keys = await this.#keys();
    await this.folder.remove(keys.filter((key) => asPart(key)?.load === plan.id && asPart(key)?.slice === slice));
  }

  claim(plan: Plan): Promise<void> {
    this.#begun.add(plan.id);
    return this.folder.createRecord(planKey(plan.id), plan);
  }

  async putPart(plan: Plan, slice: number, index: number, gzipped: Uint8Array, rows: number): Promise<Part> {
    const key = partKey(plan.extractedAt.slice(0, 10), plan.id, slice, index);
    await this.folder.create(key, gzipped);
    return { key, sha256: await digestOf(gzipped), bytes: gzipped.length, rows };
  }

  putReceipt(plan: Plan, slice: number, receipt: Receipt): Promise<void> {
    return this.folder.createRecord(receiptKey(plan.id, slice), receipt);
  }

  async commit(plan: Plan, slices: Receipt[]): Promise<Manifest> {
    const manifest = manifestOf(plan, slices);
    await this.folder.createRecord(manifestKey(plan.id), manifest);
    this.#entry(plan.id).manifest = manifest;
    return manifest;
  }

  async rule(id: number, ruling: Ruling): Promise<void> {
    await this.mend();
    const { verdicts } = this.#entry(id);
    const verdict = { ...ruling, at: new Date().toISOString() };
    const number = (this.#lastVerdicts.get(id) ?? 0) + 1;
    await this.folder.createRecord(verdictKey(id, number), verdict);
    this.#lastVerdicts.set(id, number);
    verdicts.push(verdict);
  }

  withParts<Result>(parts: readonly Part[], work: () => Promise<Result>): Promise<Result> {
    const keys = parts.map(({ key }) => this.folder.inStore(key));
    return this.folder.store.withFiles(keys, work);
  }

  localPath({ key }: Part): string {
    return this.folder.store.localPath(this.folder.inStore(key));
  }

  place({ key }: Part): string {
    return this.folder.place(key);
  }

  /** DuckDB does not check gzip's own checksum, so a flipped bit would otherwise become a wrong row. */
  async isIntact(part: Part): Promise<boolean> {
    return (await this.readIntact(part)) !== undefined;
  }

  async readIntact(part: Part): Promise<Buffer | undefined> {
    const content = await this.folder.read(part.key);
    return content !== undefined && (await digestOf(content)) === part.sha256 ? content : undefined;
  }

  /** The plan and the receipts of a load that has no manifest. A damaged one counts as not yet written. */
  async #pieces(id: number): Promise<Pieces> {
    const unlessDamaged = <Shape>(key: string) =>
      this.folder
        .readRecord<Shape>(key)
        .catch((error) => (isFailure(error, 'damagedLanding') ? undefined : Promise.reject(error)));
    const plan = await unlessDamaged<Plan>(planKey(id));
    const receipts = plan?.slices.map((_, index) => unlessDamaged<Receipt>(receiptKey(id, index)));
    return { plan, receipts: await Promise.all(receipts ?? []) };
  }

  #entry(id: number): Load {
    const before = this.loads.findLastIndex((other) => other.id <= id);
    const found = this.loads[before];
    if (found?.id === id) return found;
    const load = { id, verdicts: [] };
    this.loads.splice(before + 1, 0, load);
    return load;
  }

  async #keys(): Promise<string[]> {
    return (await this.folder.objects()).map(({ key }) => key);
  }
}
