import type { Contract } from '../model/contract.ts';
import { fingerprint, sha256 } from '../model/fingerprint.ts';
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
import { failure } from '../model/problem.ts';
import type { Store } from '../model/store.ts';
import { DRAFT_PREFIX } from './local-store.ts';

const RECORD = /^_loads\/(\d+)\/(manifest|verdict-\d+)\.json$/;
const PART = /^_extracted_on=[\d-]+\/(\d+)-\d+-\d+\.jsonl\.gz$/;

const padded = (number: number, width = 6) => String(number).padStart(width, '0');
const recordKey = (load: number, name: string) => `_loads/${padded(load, 8)}/${name}.json`;

/** One resource's folder in the landing zone: its loads, their records and their parts. */
export class Journal implements LoadHistory {
  readonly loads: Load[] = [];
  readonly #store: Store;
  readonly #contract: Pick<Contract, 'id' | 'source' | 'resource'>;
  readonly #folder: string;

  private constructor(store: Store, contract: Pick<Contract, 'id' | 'source' | 'resource'>) {
    this.#store = store;
    this.#contract = contract;
    this.#folder = `${contract.source}/${contract.resource}`;
  }

  static async open(store: Store, contract: Pick<Contract, 'id' | 'source' | 'resource'>): Promise<Journal> {
    const journal = new Journal(store, contract);
    for (const key of await journal.#keys('/_loads')) {
      const [, id, name] = RECORD.exec(key) ?? [];
      if (!name) continue;
      const load = journal.#entry(Number(id));
      const record = await journal.#read<Manifest & Verdict>(key);
      if (!record) continue;
      if (name === 'manifest') load.manifest = record;
      else load.verdicts.push(record);
    }
    return journal;
  }

  get nextId(): number {
    return (this.loads.at(-1)?.id ?? 0) + 1;
  }

  /** What a killed run left of the next load. */
  async unfinished(): Promise<{ plan?: Plan; receipts: (Receipt | undefined)[] }> {
    const plan = await this.#read<Plan>(recordKey(this.nextId, 'plan'));
    const receipts = plan?.slices.map((_, index) => this.#read<Receipt>(recordKey(plan.id, `slice-${padded(index)}`)));
    return { plan, receipts: await Promise.all(receipts ?? []) };
  }

  /** Removes what is left of the next load, apart from the receipts given, with their parts and their plan. */
  async sweep(keep: (Receipt | undefined)[] = []): Promise<void> {
    const id = this.nextId;
    const keys = await this.#keys();
    const records = keys.filter((key) => key.startsWith(recordKey(id, '').slice(0, -'.json'.length)));
    const drafts = keys.filter((key) => key.includes(`/${DRAFT_PREFIX}`));
    // Without a plan, parts belong to a load whose record is lost: they are data, and stay.
    const planned = records.includes(recordKey(id, 'plan'));
    const kept = new Set(keep.flatMap((receipt) => receipt?.parts.map(({ key }) => key) ?? []));
    const parts = keys.filter((key) => planned && Number(PART.exec(key)?.[1]) === id && !kept.has(key));
    const receipts = keep.length ? [] : records.filter((key) => key.includes('/slice-'));
    const plan = keep.length || !planned ? [] : [recordKey(id, 'plan')];
    // In this order a kill never leaves a receipt without its parts, nor a part without its plan.
    for (const key of [...receipts, ...parts, ...drafts, ...plan]) await this.#store.remove(`${this.#folder}/${key}`);
  }

  claim(plan: Plan): Promise<void> {
    return this.#write(recordKey(plan.id, 'plan'), plan);
  }

  async putPart(plan: Plan, slice: number, index: number, gzipped: Uint8Array, rows: number): Promise<Part> {
    const name = `${padded(plan.id, 8)}-${padded(slice)}-${padded(index)}.jsonl.gz`;
    const key = `_extracted_on=${plan.extractedAt.slice(0, 10)}/${name}`;
    await this.#create(key, gzipped);
    return { key, sha256: sha256(gzipped), bytes: gzipped.length, rows };
  }

  putReceipt(plan: Plan, slice: number, receipt: Receipt): Promise<void> {
    return this.#write(recordKey(plan.id, `slice-${padded(slice)}`), receipt);
  }

  async commit(manifest: Manifest): Promise<void> {
    await this.#write(recordKey(manifest.id, 'manifest'), manifest);
    this.#entry(manifest.id).manifest = manifest;
  }

  async rule(id: number, ruling: Ruling): Promise<void> {
    const { verdicts } = this.#entry(id);
    const verdict = { ...ruling, at: new Date().toISOString() };
    await this.#write(recordKey(id, `verdict-${padded(verdicts.length + 1)}`), verdict);
    verdicts.push(verdict);
  }

  localPath({ key }: Pick<Part, 'key'>): string {
    return this.#store.localPath(`${this.#folder}/${key}`);
  }

  /** DuckDB does not check gzip's own checksum, so a flipped bit would otherwise become a wrong row. */
  async isIntact(part: Part): Promise<boolean> {
    const content = await this.#store.read(`${this.#folder}/${part.key}`);
    return content !== undefined && sha256(content) === part.sha256;
  }

  #entry(id: number): Load {
    const found = this.loads.findLast((load) => load.id === id);
    if (found) return found;
    const load = { id, verdicts: [] };
    this.loads.splice(this.loads.findLastIndex((other) => other.id < id) + 1, 0, load);
    return load;
  }

  async #keys(below = ''): Promise<string[]> {
    return (await this.#store.list(this.#folder + below)).map((key) => key.slice(this.#folder.length + 1)).sort();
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
      throw failure('newerFormat', message, { place, help: 'upgrade das' });
    }
    if (checksum === fingerprint(record)) return record as Shape;
    throw failure('damagedLanding', `${this.#contract.id}: a load's record is damaged`, {
      place,
      help: 'restore the file from a backup; or delete it and run the command again, which names the next step',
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
