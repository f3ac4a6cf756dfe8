import { isNamedLikeSecret } from '../../model/names.ts';

/** Objects that are keyed by ids would give a path for each. */
const MOST_PATHS = 100;

/** Finds the text members of nested values that are named like a password or token. */
export class NestedSecrets {
  readonly #paths = new Set<string>();
  /** The same few names come again and again. */
  readonly #verdicts = new Map<string, boolean>();

  /** As `das.exclude` takes them. */
  get paths(): string[] {
    return [...this.#paths].sort();
  }

  observe(field: string, value: unknown): void {
    this.#search([field], value);
  }

  #search(path: string[], value: unknown): void {
    if (Array.isArray(value)) {
      for (const item of value) this.#search(path, item);
    } else if (value && Object.getPrototypeOf(value) === Object.prototype) {
      for (const [name, inner] of Object.entries(value)) {
        if (typeof inner === 'object') this.#search([...path, name], inner);
        else if (typeof inner === 'string' && this.#isSecret(name) && this.#paths.size < MOST_PATHS)
          this.#paths.add([...path, name].map((step) => (/[.[\]$]/.test(step) ? `"${step}"` : step)).join('.'));
      }
    }
  }

  #isSecret(name: string): boolean {
    const verdict = this.#verdicts.get(name) ?? isNamedLikeSecret(name);
    if (this.#verdicts.size < 10_000) this.#verdicts.set(name, verdict);
    return verdict;
  }
}
