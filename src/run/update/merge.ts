import type { Column, Contract } from '../../model/contract.ts';
import { type Problem, problem } from '../../model/problem.ts';
import type { YamlMap } from '../../workspace/odcs/outline.ts';
import type { Path } from '../../workspace/yaml-file.ts';
import type { ContractText } from './contract-text.ts';

export const TABLE: Path = ['schema', 0];
export const COLUMNS: Path = [...TABLE, 'properties'];

/** One contract being brought up to date, and what there is to tell of it. */
export class Merge {
  readonly contract: Contract;
  readonly text: ContractText;
  /** Whether the user has said to follow the source in a field, by one of these names, whatever the contract says. */
  readonly takes: (...names: string[]) => boolean;
  readonly isOfFiles: boolean;
  readonly changes: string[] = [];
  readonly notices: string[] = [];
  readonly warnings: Problem[] = [];

  constructor(contract: Contract, text: ContractText, takes: Merge['takes'], isOfFiles: boolean) {
    [this.contract, this.text, this.takes, this.isOfFiles] = [contract, text, takes, isOfFiles];
  }

  pathOf({ name }: Column): Path {
    return [...COLUMNS, (this.text.get(COLUMNS) as YamlMap[]).findIndex((property) => property.name === name)];
  }

  /** Makes the edits, all or none, and tells either way. */
  apply(change: string, ...edits: (() => boolean)[]): boolean {
    const isDone = this.text.together(...edits);
    if (isDone) this.changes.push(change);
    else this.leave(`not written: ${change}`, 'a YAML anchor or the layout is in the way; make this edit by hand');
    return isDone;
  }

  /** Tells of something that a person must decide. */
  leave(message: string, help: string, place = this.contract.file): void {
    this.warnings.push(problem('contractChanged', `${this.contract.id}: ${message}`, { place, help }));
  }

  /** The option that makes the next update follow the source in a field. */
  taking(field: string): string {
    const glob = `${this.contract.resource}.${field}`.replace(/[*?[\]{}()!\\]/g, '\\$&');
    return `--take ${/^[\w.-]+$/.test(glob) ? glob : `'${glob.replaceAll("'", "'\\''")}'`}`;
  }

  /** The path of a `das.*` entry, with any of these owners. */
  #entry(name: string, owners: Path[]): Path | undefined {
    for (const list of owners.map((owner) => [...owner, 'customProperties'])) {
      const index = ((this.text.get(list) ?? []) as YamlMap[]).findIndex(({ property }) => property === name);
      if (index >= 0) return [...list, index];
    }
    return undefined;
  }

  setting(owner: Path, name: string): unknown {
    const entry = this.#entry(name, [owner]);
    return entry && this.text.get([...entry, 'value']);
  }

  set(owner: Path, name: string, value: unknown): boolean {
    const entry = this.#entry(name, [owner]);
    if (entry) return this.text.set(entry, 'value', value);
    return this.text.append([...owner, 'customProperties'], [{ property: name, value }]);
  }

  unset(owner: Path, name: string): boolean {
    const entry = this.#entry(name, [owner]);
    return !entry || this.text.remove(entry);
  }

  /** Adds to a setting that is one value or a list. It goes with the first owner, unless another has it. */
  extend(owners: [Path, ...Path[]], name: string, values: unknown[]): boolean {
    const entry = this.#entry(name, owners);
    if (!entry) return this.set(owners[0], name, values);
    const present = this.text.get([...entry, 'value']);
    return Array.isArray(present)
      ? this.text.append([...entry, 'value'], values)
      : this.text.set(entry, 'value', [present, ...values]);
  }
}
