import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Store } from '../../model/store.ts';
import type { Engine, ResourceTable } from '../../model/warehouse.ts';
import { Lake } from './lake.ts';
import { CHECKS, LedgerRows } from './ledger-rows.ts';
import { LocalFiles } from './local-files.ts';
import { ENTRIES, type LakeResource, ledgerFolder, OWNER } from './resource.ts';
import { Views } from './views.ts';

/** The transaction whose version is the newest load in the table. */
const LAST_LOAD = 'das.load';

/** One look at the lake through a scratch database: for one resource, or between two. */
export class Session {
  readonly lake: Lake;
  readonly files: LocalFiles;
  readonly views: Views;
  readonly ledger: LedgerRows;
  readonly #engine: Engine;

  constructor(engine: Engine, store: Store, scratch: string, schemaPrefix?: string) {
    this.#engine = engine;
    this.lake = new Lake({ store, engine, scratch: mkdtempSync(join(scratch, 'files-')) });
    this.files = new LocalFiles(engine, store);
    this.views = new Views(engine, this.lake, this.files, schemaPrefix);
    this.ledger = new LedgerRows(engine, this.lake, this.files);
  }

  get resource(): LakeResource | undefined {
    return this.ledger.resources?.[0];
  }

  /** Reads the resource's state, and that of any other which holds the table it wants. */
  async enter(wanted: ResourceTable): Promise<void> {
    const [table] = await Promise.all([this.lake.find(wanted), this.#openLedger(ledgerFolder(wanted))]);
    const own = await this.lake.resource(wanted, table);
    const holder =
      table.property(ENTRIES) && (await this.lake.resource(JSON.parse(table.property(OWNER) ?? ''), table));
    this.ledger.resources = [...new Set([own, holder || own])];
  }

  /** A table that a kill has left is only seen to be stray once it is open. Every run asks for the rejects. */
  async #openLedger(folder: string): Promise<void> {
    const stored = (await this.lake.folders(folder)).filter((name) => name !== CHECKS && !name.startsWith('_'));
    await Promise.all([...stored, 'rejects'].map((name) => this.lake.at(`${folder}/${name}`)));
  }

  /** Brings into the scratch database what a statement names, and unless it is only to be planned, what it reads. */
  async showFor(sql: string, isRun = true): Promise<void> {
    await this.views.showFor(sql);
    await this.ledger.fillFor(sql);
    if (isRun) await this.files.fillFor(sql);
  }

  /** Gives the way back to the state of now, for when the engine has rolled back. */
  mark(): () => void {
    const [{ shown }, { state }] = [this.views, this.ledger];
    return () => {
      [this.views.shown, this.ledger.state] = [shown, state];
      for (const table of this.lake.opened) table.draft = table.settled;
    };
  }

  get hasWork(): boolean {
    return this.ledger.written.length > 0 || (this.resource?.isUntidy ?? false);
  }

  async commit(): Promise<void> {
    const { resource, lake, ledger } = this;
    const dropped = lake.opened.filter(({ settled, draft }) => settled && !draft);
    const afterwards = ledger.written.includes(CHECKS) && resource ? [await ledger.draft(resource, CHECKS)] : [];
    for (const table of lake.opened.filter(({ isChanged, draft }) => isChanged && draft && !draft.properties[OWNER])) {
      await table.commit();
      table.settle(table.latest);
    }
    if (resource) afterwards.push(...(await this.#commitResource(resource)));
    for (const table of dropped) if (!table.draft) await table.remove();
    for (const other of ledger.resources?.slice(1) ?? []) await other.removeStrays();
    for (const step of afterwards) await step();
    ledger.state = new Map([...ledger.state.keys()].map((name) => [name, 'read']));
  }

  async #commitResource(resource: LakeResource): Promise<(() => Promise<void>)[]> {
    const { lake, ledger } = this;
    const names = new Set(ledger.written.filter((name) => name !== CHECKS));
    const isChanged = lake.opened.some(({ isChanged, draft }) => isChanged && draft?.properties[OWNER]);
    if (names.size === 0 && !isChanged && !resource.isUntidy) return [];
    names.delete('tables');
    await ledger.fill('tables');
    const entries = await this.#engine.rows<{ schema_name: string; table_name: string }>(ledger.ownRows('tables'));
    const parent = entries[0] && (await lake.find({ schema: entries[0].schema_name, table: entries[0].table_name }));
    if (!parent?.draft) return [];
    parent.draft = { ...parent.draft, properties: { ...parent.draft.properties, [ENTRIES]: JSON.stringify(entries) } };
    const afterwards = [];
    for (const name of names) afterwards.push(await ledger.draft(resource, name));
    const [last] = names.has('loads')
      ? await this.#engine.rows<{ id: string | null }>(`SELECT max(load_id) AS id ${ledger.ownRows('loads')}`)
      : [];
    await resource.commit(parent, last ? { [LAST_LOAD]: Number(last.id) } : {});
    return afterwards;
  }

  /** Leaves the scratch database as it was found. */
  async clear(): Promise<void> {
    await this.views.clear();
    await this.ledger.clear();
  }

  async end(): Promise<void> {
    await this.files.release();
    rmSync(this.lake.place.scratch, { recursive: true, force: true });
  }
}
