import { createHash, subtle } from 'node:crypto';
import type { Contract } from '../model/contract.ts';
import { fingerprint } from '../model/fingerprint.ts';
import {
  LANDING_FORMAT,
  type Load,
  type LoadHistory,
  type Manifest,
  type Part,
  type Plan,
  type Receipt,
  type Ruling,
  type Verdict,
} from '../model/load.ts';
import { failure, isFailure } from '../model/problem.ts';
import type { Store } from '../model/store.ts';
import { DRAFT_PREFIX } from './local-store.ts';

const RECORD = /^_loads\/(\d+)\/(plan|manifest|verdict-(\d+))\.json$/;
const PART = /^_extracted_on=[\d-]+\/(\d+)-\d+-\d+\.jsonl\.gz$/;

interface Pieces {
  plan?: Plan;
  receipts: (Receipt | undefined)[];
}

/** A large part goes to another thread, so that several are checked at once. */
const digestOf = async (content: Uint8Array) =>
  content.length < 256 * 1024
    ? createHash('sha256').update(content).digest('hex')
    : Buffer.from(await subtle.digest('SHA-256', content)).toString('hex');
const padded = (number: number, width = 6) => String(number).padStart(width, '0');
const receiptName = (slice: number) => `slice-${padded(slice)}`;
const recordKey = (load: number, name: string) => `_loads/${padded(load, 8)}/${name}.json`;

const manifestOf = (plan: Plan, slices: Receipt[]): Manifest => ({
  ...plan,
  complete: plan.scope === 'complete' && !slices.some(({ unconfirmed }) => unconfirmed),
  slices,
});

/** One resource's folder in the landing zone: its loads, their records and their parts. */
export class Journal implements LoadHistory {
  readonly loads: Load[] = [];
  readonly #store: Store;
  readonly #contract: Pick<Contract, 'id' | 'source' | 'resource'>;
  readonly #folder: string;
  /** The number of each load's last verdict. A damaged one that was deleted leaves a gap. */
  readonly #lastVerdicts = new Map<number, number>();
  /** What `mend` has to do. */
  readonly #unwritten: Manifest[] = [];
  #drafts: string[] = [];
  #unfinished = false;

  private constructor(store: Store, contract: Pick<Contract, 'id' | 'source' | 'resource'>) {
    this.#store = store;
    this.#contract = contract;
    this.#folder = `${contract.source}/${contract.resource}`;
  }

  static async open(store: Store, contract: Pick<Contract, 'id' | 'source' | 'resource'>): Promise<Journal> {
    const journal = new Journal(store, contract);
    const keys = await journal.#keys();
    const planned = new Set<number>();
    for (const key of keys) {
      const [, digits, name, verdictNumber] = RECORD.exec(key) ?? [];
      const id = Number(digits);
      if (name === 'plan') planned.add(id);
      const record = name && name !== 'plan' && (await journal.#read<Manifest & Verdict>(key));
      if (!record) continue;
      if (name === 'manifest') {
        journal.#entry(id).manifest = record;
      } else {
        journal.#entry(id).verdicts.push(record);
        journal.#lastVerdicts.set(id, Number(verdictNumber));
      }
    }
    // Parts whose records are lost keep their number, so that no later load overwrites or sweeps them.
    for (const key of keys) {
      const id = Number(PART.exec(key)?.[1]);
      if (id && !planned.has(id)) journal.#entry(id);
    }
    for (const { id, manifest } of journal.loads) if (manifest) planned.delete(id);
    for (const id of planned) await journal.#recover(id);
    journal.#unfinished = planned.has(journal.nextId);
    journal.#drafts = keys.filter((key) => key.includes(`/${DRAFT_PREFIX}`));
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

  /** Writes the manifests that were recovered, and removes half-written records. It needs the workspace's lock. */
  async mend(): Promise<void> {
    for (const key of this.#drafts.splice(0)) await this.#store.remove(`${this.#folder}/${key}`);
    for (const manifest of this.#unwritten.splice(0)) await this.#write(recordKey(manifest.id, 'manifest'), manifest);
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
    const keys = await this.#keys();
    const records = keys.filter((key) => key.startsWith(recordKey(id, '').slice(0, -'.json'.length)));
    const drafts = keys.filter((key) => key.includes(`/${DRAFT_PREFIX}`));
    const kept = new Set(keep.flatMap((receipt) => receipt?.parts.map(({ key }) => key) ?? []));
    const parts = keys.filter((key) => Number(PART.exec(key)?.[1]) === id && !kept.has(key));
    const keptReceipts = new Set(keep.flatMap((receipt, index) => (receipt ? recordKey(id, receiptName(index)) : [])));
    const receipts = records.filter((key) => key.includes('/slice-') && !keptReceipts.has(key));
    const plan = keep.length ? [] : [recordKey(id, 'plan')];
    // In this order a kill never leaves a receipt without its parts, nor a part without its plan.
    for (const key of [...receipts, ...parts, ...drafts, ...plan]) await this.#store.remove(`${this.#folder}/${key}`);
  }

  /** Removes the parts of a slice that is to be read again. */
  async dropParts(plan: Plan, slice: number): Promise<void> {
    const keys = (await this.#keys()).filter((key) => key.includes(`/${padded(plan.id, 8)}-${padded(slice)}-`));
    for (const key of keys) await this.#store.remove(`${this.#folder}/${key}`);
  }

  claim(plan: Plan): Promise<void> {
    return this.#write(recordKey(plan.id, 'plan'), plan);
  }

  async putPart(plan: Plan, slice: number, index: number, gzipped: Uint8Array, rows: number): Promise<Part> {
    const name = `${padded(plan.id, 8)}-${padded(slice)}-${padded(index)}.jsonl.gz`;
    const key = `_extracted_on=${plan.extractedAt.slice(0, 10)}/${name}`;
    await this.#create(key, gzipped);
    return { key, sha256: await digestOf(gzipped), bytes: gzipped.length, rows };
  }

  putReceipt(plan: Plan, slice: number, receipt: Receipt): Promise<void> {
    return this.#write(recordKey(plan.id, receiptName(slice)), receipt);
  }

  async commit(plan: Plan, slices: Receipt[]): Promise<Manifest> {
    const manifest = manifestOf(plan, slices);
    await this.#write(recordKey(plan.id, 'manifest'), manifest);
    this.#entry(plan.id).manifest = manifest;
    return manifest;
  }

  async rule(id: number, ruling: Ruling): Promise<void> {
    await this.mend();
    const { verdicts } = this.#entry(id);
    const verdict = { ...ruling, at: new Date().toISOString() };
    const number = (this.#lastVerdicts.get(id) ?? 0) + 1;
    await this.#write(recordKey(id, `verdict-${padded(number)}`), verdict);
    this.#lastVerdicts.set(id, number);
    verdicts.push(verdict);
  }

  localPath({ key }: Pick<Part, 'key'>): string {
    return this.#store.localPath(`${this.#folder}/${key}`);
  }

  /** DuckDB does not check gzip's own checksum, so a flipped bit would otherwise become a wrong row. */
  async isIntact(part: Part): Promise<boolean> {
    const content = await this.#store.read(`${this.#folder}/${part.key}`);
    return content !== undefined && (await digestOf(content)) === part.sha256;
  }

  /** The plan and the receipts of a load that has no manifest. A damaged one counts as not yet written. */
  async #pieces(id: number): Promise<Pieces> {
    const unlessDamaged = <Shape>(name: string) =>
      this.#read<Shape>(recordKey(id, name)).catch((error) =>
        isFailure(error, 'damagedLanding') ? undefined : Promise.reject(error),
      );
    const plan = await unlessDamaged<Plan>('plan');
    const receipts = plan?.slices.map((_, index) => unlessDamaged<Receipt>(receiptName(index)));
    return { plan, receipts: await Promise.all(receipts ?? []) };
  }

  #entry(id: number): Load {
    const found = this.loads.findLast((load) => load.id === id);
    if (found) return found;
    const load = { id, verdicts: [] };
    this.loads.splice(this.loads.findLastIndex((other) => other.id < id) + 1, 0, load);
    return load;
  }

  async #keys(): Promise<string[]> {
    return (await this.#store.list(this.#folder)).map((key) => key.slice(this.#folder.length + 1)).sort();
  }

  async #create(key: string, content: Uint8Array | string): Promise<void> {
    if (await this.#store.create(`${this.#folder}/${key}`, content)) return;
    throw failure('busy', `${this.#contract.id}: this file of the landing zone already exists`, {
      place: this.localPath({ key }),
      help: 'another process is landing this resource, or the records in _loads/ are lost and need restoring',
    });
  }

  #write(key: string, record: object): Promise<void> {
    return this.#create(
      key,
      `${JSON.stringify({ format: LANDING_FORMAT, ...record, checksum: fingerprint(record) })}\n`,
    );
  }

  async #read<Shape>(key: string): Promise<Shape | undefined> {
    const content = await this.#store.read(`${this.#folder}/${key}`);
    if (content === undefined) return undefined;
    const place = this.localPath({ key });
    const { format, checksum, ...record } = parseRecord(content);
    if (typeof format === 'number' && format > LANDING_FORMAT) {
      const message = `${this.#contract.id}: this record has landing format ${format}, and this das reads up to ${LANDING_FORMAT}`;
      throw failure('newerFormat', message, {
        place,
        help: 'upgrade das; if no newer das has written here, restore the file from a backup',
      });
    }
    if (checksum === fingerprint(record)) return record as Shape;
    throw failure('damagedLanding', `${this.#contract.id}: a load's record is damaged`, {
      place,
      help: key.endsWith('/manifest.json')
        ? "delete the file and run the same command again: das makes it anew from the load's plan and receipts"
        : 'restore the file from a backup; or delete it, which undoes that verdict, and run the same command again',
    });
  }
}

function parseRecord(content: Buffer): Record<string, unknown> {
  try {
    return JSON.parse(content.toString()) ?? {};
  } catch {
    return {};
  }
}
