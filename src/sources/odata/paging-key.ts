import type { JsonPage } from '../records/json-page.ts';
import { literal } from './literal.ts';
import type { Property } from './metadata/property.ts';
import type { Version } from './metadata/schemas.ts';

/** The properties that tell a set's entities apart, and the conditions that compare with one entity's. */
export class PagingKey {
  readonly names: string[];
  readonly #properties: Property[];
  readonly #version: Version;

  constructor(properties: Property[], version: Version) {
    this.names = properties.map(({ name }) => name);
    this.#properties = properties;
    this.#version = version;
  }

  /** A negative index counts from the end. */
  values(page: JsonPage, index: number): (string | null | undefined)[] {
    return this.names.map((name) => page.field(index < 0 ? page.count + index : index, name));
  }

  /** The same for two records only if they are the same entity. */
  identity(page: JsonPage, index: number): string {
    return JSON.stringify(this.values(page, index));
  }

  /** Holds for the entities that sort after this one. Undefined where no literal can say so, as for a null. */
  after(page: JsonPage, index: number): string | undefined {
    return this.#comparison(page, index, 'gt', 'gt');
  }

  /** The opposite of `after`. */
  upTo(page: JsonPage, index: number): string | undefined {
    return this.#comparison(page, index, 'lt', 'le');
  }

  #comparison(page: JsonPage, index: number, operator: string, lastOperator: string): string | undefined {
    const values = this.values(page, index);
    let rest: string | undefined;
    for (const [place, property] of [...this.#properties.entries()].reverse()) {
      const text = values[place];
      const value = typeof text === 'string' ? literal(property, text, this.#version) : undefined;
      if (value === undefined) return undefined;
      const compared = (how: string) => `${property.name} ${how} ${value}`;
      const isNested = place < this.names.length - 2;
      rest = rest
        ? `${compared(operator)} or (${compared('eq')} and ${isNested ? `(${rest})` : rest})`
        : compared(lastOperator);
    }
    return rest;
  }
}
