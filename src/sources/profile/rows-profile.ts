import type { ResourceFacts } from '../../model/source.ts';
import type { Cell } from '../records/row-writer.ts';
import { hasOneSpelling, keyCandidates, Uniqueness } from './key-profile.ts';
import { TextProfile } from './text-profile.ts';

/** Watches rows of text that people typed, and proposes their fields' types and a key. */
export class RowsProfile {
  readonly #columns: { name: string; profile: TextProfile; uniqueness?: Uniqueness }[];
  readonly #candidates: string[];

  constructor(resource: string, fields: readonly string[]) {
    this.#candidates = keyCandidates(resource, fields);
    this.#columns = fields.map((name) => ({
      name,
      profile: new TextProfile(name),
      uniqueness: this.#candidates.includes(name) ? new Uniqueness() : undefined,
    }));
  }

  observe(cells: readonly Cell[], natives?: readonly boolean[]): void {
    let index = 0;
    for (const { profile, uniqueness } of this.#columns) {
      const value = trimmed(cells[index] ?? '');
      profile.observe(value, natives?.[index]);
      uniqueness?.observe(value);
      index++;
    }
  }

  propose(commaIsFree: boolean): Pick<ResourceFacts, 'fields' | 'key'> {
    const evidence = new Set(this.#columns.map(({ profile }) => profile.evidence));
    const fields = this.#columns.map(({ name, profile }) => ({ name, ...profile.propose(evidence, commaIsFree) }));
    const key = this.#candidates.find((field) => {
      const index = fields.findIndex(({ name }) => name === field);
      return this.#columns[index]?.uniqueness?.holds && hasOneSpelling(fields[index], ['text', 'integer', 'decimal']);
    });
    return { fields, key: key === undefined ? [] : [key] };
  }
}

/** As promote trims: a line break is part of the value. */
export function trimmed(value: string): string {
  return value.trim() === value ? value : value.replace(/^[ \t\u00a0]+|[ \t\u00a0]+$/g, '');
}
