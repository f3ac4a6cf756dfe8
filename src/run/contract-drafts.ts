import { join } from 'node:path';
import { columnsOf, contractYaml, type ForeignKey } from '../../generators/contract.ts';
import { snakeCase, uniqueNames } from '../model/names.ts';
import { failure, isFailure } from '../model/problem.ts';
import type { Discovered, ResourceFacts } from '../model/source.ts';
import type { ResourceEntry, SourceEntry } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';

/** File systems allow 255 bytes in a name, and other scripts take three a character. */
const LONGEST_NAME = 70;

interface TargetNames {
  table: string;
  /** By the source's name for the field. */
  columns: Map<string, string>;
}

export interface Draft {
  resource: string;
  path: string;
  text: string;
  notices: string[];
}

/** Names the contracts that a source still lacks, and drafts them with their references to each other. */
export class ContractDrafts {
  readonly #workspace: Workspace;
  readonly #entry: SourceEntry;
  readonly #byName: Map<string, Discovered>;
  readonly #newNames: Map<Discovered, string | undefined>;
  readonly #existing = new Map<Discovered, ResourceEntry | undefined>();
  readonly #targets = new Map<Discovered, TargetNames | undefined>();

  constructor(workspace: Workspace, entry: SourceEntry, all: Discovered[], chosen: Discovered[]) {
    this.#workspace = workspace;
    this.#entry = entry;
    this.#byName = new Map(all.toReversed().map((found) => [found.name, found]));
    const fresh = chosen.filter((found) => !this.existing(found));
    const inUse = entry.resources
      .flatMap(({ resource, contract }) => [resource, contract?.table ?? resource])
      .map((name) => name.toLowerCase());
    const wanted = fresh.map(({ name }) => [...name].slice(0, LONGEST_NAME).join(''));
    const names = uniqueNames(wanted, 'resource', inUse);
    this.#newNames = new Map(fresh.map((found, index) => [found, names[index]]));
  }

  /** The contract that already reads a resource. One that cannot be read is known by its name alone. */
  existing(found: Discovered): ResourceEntry | undefined {
    if (!this.#existing.has(found)) {
      const reads = ({ contract, resource }: ResourceEntry) =>
        contract ? found.isReadBy(contract) : resource === snakeCase(found.name);
      this.#existing.set(found, this.#entry.resources.find(reads));
    }
    return this.#existing.get(found);
  }

  async draft(found: Discovered, facts: ResourceFacts): Promise<Draft> {
    if (facts.fields.length === 0) {
      const help =
        'it holds no record to learn them from; bootstrap again once it has one, or write the contract by hand';
      throw failure('sourceFailed', 'it has no columns', facts.rows === 0 ? { help } : {});
    }
    const [source, resource = ''] = [this.#entry.name, this.#newNames.get(found)];
    const columns = columnsOf(facts);
    this.#targets.set(found, { table: resource, columns: columns.names });
    const foreignKeys = await this.#foreignKeys(facts);
    const path = join(this.#workspace.contractsRoot, source, `${resource}.odcs.yaml`);
    const text = contractYaml({ source, resource, physicalName: found.name, facts, columns, foreignKeys });
    const secrets = columns.excluded.length ? [`excluded, as named like a secret: ${columns.excluded.join(', ')}`] : [];
    return { resource, path, text, notices: [...secrets, ...(facts.notices ?? [])] };
  }

  async #foreignKeys({ references }: ResourceFacts): Promise<ForeignKey[]> {
    const foreignKeys = [];
    for (const { fields, resource, targetFields } of references) {
      const found = this.#byName.get(resource);
      if (found && !this.#targets.has(found)) this.#targets.set(found, await this.#namesIn(found));
      const target = found && this.#targets.get(found);
      const columns = targetFields.flatMap((field) => target?.columns.get(field) ?? []);
      if (target && columns.length === targetFields.length) foreignKeys.push({ fields, table: target.table, columns });
    }
    return foreignKeys;
  }

  async #namesIn(found: Discovered): Promise<TargetNames | undefined> {
    const table = this.#newNames.get(found);
    if (table === undefined) {
      const contract = this.existing(found)?.contract;
      const columns = contract?.columns.flatMap(({ name, fields }) => fields.map((field) => [field, name] as const));
      return contract && { table: contract.table, columns: new Map(columns) };
    }
    try {
      return { table, columns: columnsOf(await found.describe({ brief: true })).names };
    } catch (error) {
      // It fails in its own turn. What refers to it only loses the reference.
      if (isFailure(error, 'sourceFailed', 'unsupported', 'unreadable')) return undefined;
      throw error;
    }
  }
}
