import { createHash, subtle } from 'node:crypto';
import type { Contract } from '../model/contract.ts';
import { fingerprint } from '../model/fingerprint.ts';
import { LANDING_FORMAT } from '../model/load.ts';
import { failure } from '../model/problem.ts';
import type { Content, Store, StoredObject } from '../model/store.ts';
import { ERASURES, isErasure } from './keys.ts';

export type Owner = Pick<Contract, 'id' | 'source' | 'resource'>;

/** A large part goes to another thread, so that several are checked at once. */
export const digestOf = async (content: Uint8Array) =>
  content.length < 256 * 1024
    ? createHash('sha256').update(content).digest('hex')
    : Buffer.from(await subtle.digest('SHA-256', content)).toString('hex');

const sealed = (record: object) =>
  `${JSON.stringify({ format: LANDING_FORMAT, ...record, checksum: fingerprint(record) })}\n`;

/** One resource's files in the landing zone, by keys that are relative to its folder. */
export class ResourceFolder {
  readonly store: Store;
  readonly owner: Owner;
  readonly #name: string;

  constructor(store: Store, owner: Owner) {
    this.store = store;
    this.owner = owner;
    this.#name = `${owner.source}/${owner.resource}`;
  }

  inStore(key: string): string {
    return `${this.#name}/${key}`;
  }

  place(key: string): string {
    return this.store.place(this.inStore(key));
  }

  /** In the order of their keys. Only those that `describes` picks are sure to have a size and a version. */
  async objects(describes: (key: string) => boolean = () => false): Promise<StoredObject[]> {
    const relative = (key: string) => key.slice(this.#name.length + 1);
    const listing = { shallow: false, describes: (key: string) => describes(relative(key)) };
    return (await this.store.objects(this.#name, listing)).map((object) => ({ ...object, key: relative(object.key) }));
  }

  async hasErasures(): Promise<boolean> {
    return (await this.store.list(this.inStore(ERASURES))).length > 0;
  }

  read(key: string): Promise<Buffer | undefined> {
    return this.store.read(this.inStore(key));
  }

  async create(key: string, content: Content): Promise<void> {
    if (await this.store.create(this.inStore(key), content)) return;
    throw failure('busy', `${this.owner.id}: this file of the landing zone already exists`, {
      place: this.place(key),
      help: 'another process is landing this resource, or the records in _loads/ are lost and need restoring',
    });
  }

  replace(key: string, content: Content): Promise<void> {
    return this.store.replace(this.inStore(key), content);
  }

  /** One after the other, so that a kill leaves the later ones. */
  async remove(keys: readonly string[]): Promise<void> {
    for (const key of keys) await this.store.remove(this.inStore(key));
  }

  createRecord(key: string, record: object): Promise<void> {
    return this.create(key, sealed(record));
  }

  replaceRecord(key: string, record: object): Promise<void> {
    return this.replace(key, sealed(record));
  }

  async readRecord<Shape>(key: string): Promise<Shape | undefined> {
    const content = await this.read(key);
    if (content === undefined) return undefined;
    const place = this.place(key);
    const { format, checksum, ...record } = parseRecord(content);
    if (typeof format === 'number' && format > LANDING_FORMAT) {
      const message = `${this.owner.id}: this record has landing format ${format}, and this das reads up to ${LANDING_FORMAT}`;
      throw failure('newerFormat', message, {
        place,
        help: 'upgrade das; if no newer das has written here, restore the file from a backup',
      });
    }
    if (checksum === fingerprint(record)) return record as Shape;
    const what = isErasure(key) ? "an erasure's" : "a load's";
    throw failure('damagedLanding', `${this.owner.id}: ${what} record is damaged`, { place, help: repairOf(key) });
  }
}

function repairOf(key: string): string {
  if (isErasure(key)) return 'restore the file from a backup; or delete it, and run `das erase` again for its keys';
  return key.endsWith('/manifest.json')
    ? "delete the file and run the same command again: das makes it anew from the load's plan and receipts"
    : 'restore the file from a backup; or delete it, which undoes that verdict, and run the same command again';
}

function parseRecord(content: Buffer): Record<string, unknown> {
  try {
    return JSON.parse(content.toString()) ?? {};
  } catch {
    return {};
  }
}
