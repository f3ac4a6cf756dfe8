import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { choiceMatcher } from '../model/choice.ts';
import type { Contract } from '../model/contract.ts';
import { isFailure, problemsOf, throwIfAny } from '../model/problem.ts';
import type { Discovered, ResourceFacts } from '../model/source.ts';
import { hasSchemas, writeEditorSchemas } from '../workspace/editor-schemas.ts';
import type { SourceEntry } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { shownPath } from '../workspace/text-file.ts';
import type { BootstrapOptions, BootstrappedResource } from './bootstrap-report.ts';
import type { ContractDrafts } from './contract-drafts.ts';
import { FieldRecord, seenResource } from './field-record.ts';
import { updateContract } from './update/update-contract.ts';
import { writeWhole } from './write-whole.ts';

const SLOW_MS = 200;

type Result = Pick<BootstrappedResource, 'outcome'> & Partial<BootstrappedResource>;

const summaryOf = ({ fields, key, rows, bytes }: ResourceFacts) => ({ columns: fields.length, key, rows, bytes });
const patchOf = (file: string, before: string, after: string) =>
  createTwoFilesPatch(before ? `a/${file}` : '/dev/null', `b/${file}`, before, after, undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });

/** Does for each of a source's resources what a bootstrap asks: lists it, writes its contract, or updates that. */
export class ContractWriter {
  readonly #workspace: Workspace;
  readonly #entry: SourceEntry;
  readonly #options: BootstrapOptions;
  readonly #drafts: ContractDrafts;
  readonly #record: FieldRecord;
  readonly #settled = new Set<string>();
  readonly #idleTakes: Set<string>;
  #described = 0;
  #hasWritten = false;

  constructor(workspace: Workspace, entry: SourceEntry, options: BootstrapOptions, drafts: ContractDrafts) {
    [this.#workspace, this.#entry, this.#options, this.#drafts] = [workspace, entry, options, drafts];
    this.#record = new FieldRecord(workspace, entry.name);
    this.#idleTakes = new Set(options.take);
  }

  /** An update has a result for each contract that reads the resource. */
  async settle(found: Discovered, isChosen: boolean): Promise<BootstrappedResource[]> {
    const readers = this.#options.update
      ? this.#entry.resources.flatMap(({ contract }) => (contract && found.isReadBy(contract) ? contract : []))
      : [];
    const results = [];
    // Files under one glob may be listed as several resources.
    for (const contract of readers.filter(({ resource }) => !this.#settled.has(resource)))
      results.push(await this.#attempt(found, () => this.#update(found, contract)));
    return readers.length > 0 || !isChosen ? results : [await this.#attempt(found, () => this.#add(found))];
  }

  /** The contracts that an update has not come by. */
  unlisted(): BootstrappedResource[] {
    const notices = ['not updated, as the source lists no such resource; nor does it list that of a query'];
    return this.#entry.resources
      .filter(({ resource }) => !this.#settled.has(resource))
      .map(({ resource: name, contract, problems }) => {
        if (!contract) return { name, outcome: 'failed', notices: [], problems };
        const { file, retired } = contract;
        return {
          name,
          file,
          problems: [],
          ...(retired ? { outcome: 'retired', notices: [] } : { outcome: 'unlisted', notices }),
        };
      });
  }

  finish(): void {
    for (const glob of this.#idleTakes) this.#options.onNotice?.(`--take ${glob} matches no field`);
    if (this.#options.dryRun) return;
    this.#record.save();
    if (this.#hasWritten && hasSchemas(this.#workspace.root)) writeEditorSchemas(this.#workspace);
  }

  async #attempt({ name }: Discovered, work: () => Promise<Result>): Promise<BootstrappedResource> {
    try {
      return { name, notices: [], problems: [], ...(await work()) };
    } catch (error) {
      if (isFailure(error, 'interrupted')) throw error;
      const problems = problemsOf(error).map((problem) => ({ ...problem, message: `${name}: ${problem.message}` }));
      return { name, outcome: 'failed', notices: [], problems };
    }
  }

  #describe(found: Discovered, as?: Contract): Promise<ResourceFacts> {
    const announce = () => this.#options.onProgress?.({ type: 'describe', resource: found.name });
    // After the first, only a slow one is worth a line: a catalog has hundreds.
    const timer = this.#described++ === 0 ? void announce() : setTimeout(announce, SLOW_MS);
    return found.describe({ brief: this.#options.list, as }).finally(() => clearTimeout(timer));
  }

  #orphanOf({ name }: Discovered): string | undefined {
    return this.#record.orphanOf(
      name,
      this.#entry.resources.map(({ resource }) => resource),
    );
  }

  async #add(found: Discovered): Promise<Result> {
    const { list, update, dryRun } = this.#options;
    const existing = this.#drafts.existing(found);
    const file = existing?.contract?.file;
    if (list) return { outcome: existing ? 'exists' : 'listed', file, ...summaryOf(await this.#describe(found)) };
    if (existing) {
      this.#settled.add(existing.resource);
      if (update) throwIfAny(existing.problems);
      return { outcome: 'exists', file };
    }
    const formerly = this.#orphanOf(found);
    if (update && formerly !== undefined) return { outcome: 'deleted' };
    const facts = await this.#describe(found);
    const { resource, path, text, notices } = await this.#drafts.draft(found, facts);
    const written = {
      outcome: 'written',
      file: shownPath(this.#workspace.root, path),
      ...summaryOf(facts),
      notices,
    } as const;
    if (dryRun) return { ...written, diff: patchOf(written.file, '', text) };
    writeWhole(path, text);
    this.#hasWritten = true;
    this.#record.set(resource, seenResource(found.name, facts), formerly);
    return written;
  }

  async #update(found: Discovered, contract: Contract): Promise<Result> {
    const { resource, file, retired } = contract;
    const { dryRun, spec, take = [] } = this.#options;
    this.#settled.add(resource);
    if (retired) return { outcome: 'retired', file };
    const takes = (...fields: string[]) => {
      const isNamed = (glob: string) =>
        fields.some((name) => choiceMatcher([glob])?.({ name, file: `${resource}.${name}` }));
      const globs = take.filter(isNamed);
      for (const glob of globs) this.#idleTakes.delete(glob);
      return globs.length > 0;
    };
    // A contract's record follows it when its file is renamed.
    const recorded = (this.#record.get(resource) ? undefined : this.#orphanOf(found)) ?? resource;
    const facts = await this.#describe(found, contract);
    const request = {
      contract,
      name: found.name,
      facts,
      seen: this.#record.get(recorded),
      takes,
      offline: spec !== undefined,
      dryRun,
    };
    const { before, after, record, ...update } = await updateContract(this.#workspace, request);
    this.#record.set(resource, record, recorded);
    if (before === after) return { outcome: 'unchanged', file, ...summaryOf(facts), ...update };
    this.#hasWritten = true;
    return {
      outcome: 'updated',
      file,
      ...summaryOf(facts),
      ...update,
      diff: dryRun ? patchOf(file, before, after) : undefined,
    };
  }
}
