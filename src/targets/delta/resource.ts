import { folderName } from '../../model/folder-name.ts';
import { inLanes } from '../../model/lanes.ts';
import type { ResourceTable } from '../../model/warehouse.ts';
import { Conflict, LAST_COMMIT, marked } from './format/commit.ts';
import { DROPPED, forgetHistory } from './format/vacuum.ts';
import { type Lake, LEDGER } from './lake.ts';
import type { DeltaTable } from './table.ts';

export type Owner = Pick<ResourceTable, 'source' | 'resource'>;

// This is a stored format: see adrs/0010-lakes.md.
/** The property of each of a resource's tables, and the one that its parent table has as well: its rows of `_das.tables`. */
export const [OWNER, ENTRIES] = ['das.resource', 'das.tables'];
/** With a member's folder, the transaction by which the parent says which of that member's versions counts. */
const PIN = 'das.member:';
const UNPINNED = -1;

export const ledgerFolder = ({ source, resource }: Owner) =>
  [LEDGER, folderName(source), folderName(resource)].join('/');

/**
 * A resource's tables: the parent, and as its members the child tables and its part of the ledger. Delta commits one
 * table at a time, so the members go first, and count only as of the versions that the parent's commit names.
 */
export class LakeResource {
  readonly id: string;
  readonly #lake: Lake;
  readonly #folder: string;
  parent: DeltaTable | undefined;
  #pins = new Map<DeltaTable, number>();
  /** The tables that an empty file in the resource's folder points to. It is how a renamed table is found. */
  readonly #listed = new Set<DeltaTable>();

  private constructor(lake: Lake, owner: Owner) {
    this.id = JSON.stringify(owner);
    this.#lake = lake;
    this.#folder = ledgerFolder(owner);
  }

  static async open(lake: Lake, owner: Owner, known?: DeltaTable): Promise<LakeResource> {
    const resource = new LakeResource(lake, owner);
    await resource.#read(known);
    return resource;
  }

  async #read(known?: DeltaTable): Promise<void> {
    const start = this.#pointer('');
    for (const key of await this.#lake.place.store.list(start.slice(0, -1)))
      if (!key.includes('/.')) this.#listed.add(await this.#lake.at(key.slice(start.length)));
    // A kill while the table was renamed leaves two, and the newer one has the newer ledger.
    const age = ({ latest }: DeltaTable) => marked(latest, `${PIN}${this.#folder}/loads`) ?? UNPINNED;
    [this.parent] = [...this.#listed, ...(known ? [known] : [])]
      .filter((table) => this.#owns(table) && table.property(ENTRIES))
      .sort((a, b) => age(b) - age(a));
    const { parent } = this;
    if (!parent?.latest) return;
    parent.settle(parent.latest);
    const pins = [...parent.latest.transactions.values()].filter(({ appId }) => appId.startsWith(PIN));
    const reading = pins.map(async ({ appId, version }) => {
      if (version === UNPINNED) return;
      const member = await this.#lake.at(appId.slice(PIN.length));
      await member.settleAt(Number(version));
      await member.audit();
      this.#pins.set(member, Number(version));
    });
    await Promise.all([parent.audit(), ...reading]);
    const lacksMember = [...this.#pins.keys()].some(({ settled }) => !settled || settled.isLacking);
    if (parent.settled && (lacksMember || marked(parent.latest, LAST_COMMIT) === undefined))
      parent.settled.isLacking = true;
  }

  ledgerTable(name: string): Promise<DeltaTable> {
    return this.#lake.at(`${this.#folder}/${folderName(name)}`);
  }

  /** The names of those that are stored, whether they count or not. */
  async ledgerNames(): Promise<string[]> {
    return (await this.#lake.folders(this.#folder)).filter((name) => !name.startsWith('_'));
  }

  /** Whether a kill or a lost race has left something for a commit to undo. */
  get isUntidy(): boolean {
    if (!this.parent) return false;
    return this.#strays().length > 0 || [...this.#pins.keys()].some((member) => member.draft && this.#isAhead(member));
  }

  /** Commits the drafts of the members, and then the parent's, which decides. */
  async commit(parent: DeltaTable, marks: Record<string, number>): Promise<void> {
    const { opened, place } = this.#lake;
    const members = opened.filter((table) => table !== parent && table.draft?.properties[OWNER] === this.id);
    for (const table of [parent, ...members]) table.refuseUnwritable();
    for (const table of [parent, ...members]) {
      if (this.#listed.has(table) || table.site.folder.startsWith(`${LEDGER}/`)) continue;
      await place.store.create(this.#pointer(table.site.folder), '');
      this.#listed.add(table);
    }
    const changed = members.filter((member) => member.isChanged || this.#isAhead(member));
    // The uploads come first, to keep short the time in which other engines see a member ahead of its parent.
    await inLanes(changed.length + 1, [parent, ...changed], (table) => table.upload());
    await inLanes(changed.length, changed, (member) => member.commit()).catch(async (error) => {
      if (error instanceof Conflict) await parent.withdraw();
      throw error;
    });

    const pins = new Map(members.map((member) => [member, marked(member.latest, LAST_COMMIT) ?? UNPINNED]));
    const former = [...(parent.latest?.transactions.values() ?? [])].filter(({ appId }) => appId.startsWith(PIN));
    await parent.commit({
      ...Object.fromEntries(former.flatMap(({ appId, version }) => (version === UNPINNED ? [] : [[appId, UNPINNED]]))),
      ...Object.fromEntries([...pins].map(([{ site }, version]) => [PIN + site.folder, version])),
      ...marks,
    });
    for (const table of [parent, ...changed]) table.settle(table.latest);
    [this.parent, this.#pins] = [parent, pins];
    await this.removeStrays();
  }

  /** Removes the tables that the parent does not name. Where another resource has taken the parent, that is all. */
  async removeStrays(): Promise<void> {
    if (this.parent && !this.#owns(this.parent)) [this.parent, this.#pins] = [undefined, new Map()];
    for (const table of this.#strays()) {
      if (this.#owns(table) || table.property(DROPPED) || !table.latest) await table.remove();
      if (this.#listed.delete(table)) await this.#lake.place.store.remove(this.#pointer(table.site.folder));
    }
  }

  /** Leaves nothing in the resource's tables but what they hold now. */
  async forgetHistory(): Promise<void> {
    if (this.parent && this.isUntidy) await this.commit(this.parent, {});
    await this.removeStrays();
    const ledger = await Promise.all((await this.ledgerNames()).map((name) => this.ledgerTable(name)));
    for (const { site, latest } of new Set([...ledger, ...this.#pins.keys(), ...(this.parent ? [this.parent] : [])]))
      await forgetHistory(site, latest);
  }

  #strays(): DeltaTable[] {
    const all = new Set([...this.#listed, ...this.#lake.opened.filter((table) => this.#owns(table))]);
    return [...all].filter((table) => table !== this.parent && !this.#pins.has(table));
  }

  #isAhead(member: DeltaTable): boolean {
    return marked(member.latest, LAST_COMMIT) !== this.#pins.get(member);
  }

  #owns(table: DeltaTable): boolean {
    return table.property(OWNER) === this.id;
  }

  #pointer(folder: string): string {
    return `${this.#folder}/_tables/${folder}`;
  }
}
