import { isNamedLikeSecret, snakeCase } from '../../model/names.ts';
import type { FieldFacts } from '../../model/source.ts';

const KEY_WORD = /_?(?:uuid|guid|id|key|no|nr|number|code|sku)$/;

/**
 * The fields that are named like the table's own key, best first. `customer_id` in the middle of `orders` is not
 * among them, though a small file may hold each customer once.
 */
export function keyCandidates(resource: string, fields: readonly string[]): string[] {
  const words = snakeCase(resource)
    .split('_')
    .filter((word) => !/^\d+$/.test(word));
  const stems = [words.join(''), words.at(-1) ?? ''].flatMap((stem) => [
    stem,
    stem.replace(/ies$/, 'y'),
    stem.replace(/e?s$/, ''),
    stem.replace(/s$/, ''),
  ]);
  const named = fields.map((field) => ({ field, name: snakeCase(field) })).filter(({ name }) => KEY_WORD.test(name));
  const ranked = [
    named.filter(({ name }) => name === 'id'),
    named.filter(({ name }) => stems.includes(name.replace(KEY_WORD, '').replaceAll('_', ''))),
    named.filter(({ name }) => name === 'uuid' || name === 'guid'),
    named.filter(({ field, name }) => field === fields[0] && name.split('_').at(-1)?.replace(KEY_WORD, '') === ''),
  ];
  return [...new Set(ranked.flat().map(({ field }) => field))].filter((field) => !isNamedLikeSecret(field));
}

/** Whether values that are unique as text stay unique, and filled, once they are typed. */
export function hasOneSpelling(field: FieldFacts | undefined, kinds = ['text', 'integer']): boolean {
  return field !== undefined && !field.properties && kinds.includes(field.type.kind);
}

/** Tells whether a column is filled and unique, in eight bytes a row. A chance collision only costs the proposal. */
export class Uniqueness {
  #digests = new Float64Array(8);
  #count = 0;
  #hasGap = false;

  observe(value: string): void {
    this.#hasGap ||= value === '';
    if (this.#hasGap) return;
    if (this.#count === this.#digests.length) {
      const larger = new Float64Array(this.#count * 2);
      larger.set(this.#digests);
      this.#digests = larger;
    }
    // Equal numbers are one key, however they are spelled.
    const number = Number(value);
    this.#digests[this.#count++] =
      value.length <= 15 && Number.isFinite(number) && !/^0\d/.test(value) ? number : digest(value);
  }

  get holds(): boolean {
    const sorted = this.#digests.subarray(0, this.#count).sort();
    return !this.#hasGap && this.#count > 0 && sorted.every((value, index) => value !== sorted[index - 1]);
  }
}

function digest(text: string): number {
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index++) {
    high = Math.imul(high ^ text.charCodeAt(index), 0x01000193);
    low = Math.imul((low ^ (low >>> 15)) + text.charCodeAt(index), 0x85ebca6b);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
