import { randomUUID } from 'node:crypto';
import type { Store } from '../../model/store.ts';
import { drop, getEach, namesIn, put } from './files.ts';
import type { Result } from './results.ts';

const STANDING = 'standing';

/** What a channel has last heard of a subject. */
export interface Told {
  sentAt: string;
  concerns: { key: string; level: string }[];
}

interface Sections {
  /** By resource; and by `das <command>`, for the problems that belong to none. */
  results: Result;
  /** By channel and subject. */
  told: Told;
  /** By channel: what is said only once, and could not be delivered. */
  owed: { subject: string; level: 'critical' | 'warning'; key: string; text: string }[];
}

type Entries = Record<string, { at: number; value: unknown }>;

/**
 * Where all earlier runs have left things, so that nothing has to read them. Each run writes a file of its own and
 * removes those that it has read. Runs that end together leave a file each, and of an entry the later one counts.
 */
export class Standing {
  readonly #entries: Entries = {};
  #files: string[] = [];

  static async read(store: Store): Promise<Standing> {
    const standing = new Standing();
    // A file may give way to its successor between the listing and the read.
    for (let names = await namesIn(store, STANDING); names.some((name) => !standing.#files.includes(name)); ) {
      standing.#files = names;
      const files = await getEach<Entries>(store, STANDING, names);
      for (const entries of files) standing.#take(entries ?? {});
      if (files.includes(undefined)) names = await namesIn(store, STANDING);
    }
    return standing;
  }

  merge(other: Standing): this {
    this.#take(other.#entries);
    return this;
  }

  #take(entries: Entries): void {
    for (const [key, entry] of Object.entries(entries))
      if (entry.at >= (this.#entries[key]?.at ?? 0)) this.#entries[key] = entry;
  }

  get<Section extends keyof Sections>(section: Section, name: string): Sections[Section] | undefined {
    return this.#entries[`${section} ${name}`]?.value as Sections[Section] | undefined;
  }

  set<Section extends keyof Sections>(section: Section, name: string, value: Sections[Section]): void {
    const key = `${section} ${name}`;
    // Later than the entry that it replaces, whatever another machine's clock said.
    this.#entries[key] = { at: Math.max(Date.now(), (this.#entries[key]?.at ?? 0) + 1), value };
  }

  async write(store: Store): Promise<void> {
    const name = `${Date.now()}-${randomUUID()}`;
    await put(store, STANDING, name, this.#entries);
    await Promise.all(this.#files.map((file) => drop(store, STANDING, file)));
    this.#files = [name];
  }
}
