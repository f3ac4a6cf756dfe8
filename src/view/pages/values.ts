import { html } from '../html/html.ts';
import { MOST_CHARACTERS } from '../rows.ts';

export const HIDDEN = html`<span class="absent" title="Classified values are not shown">hidden</span>`;

/** Every number that a double could bend is already text. */
export function textOf(value: unknown): string {
  if (Object.is(value, -0)) return '-0';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** Controls cannot be seen, and a change of direction would reorder what stands beside it. */
const UNSEEN = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** NULL, empty text and a hidden value (undefined) look unlike any text. */
export function shownValue(value: unknown, most = MOST_CHARACTERS) {
  if (value === undefined) return HIDDEN;
  if (value === null || value === '') return html`<span class="absent">${value === null ? 'NULL' : 'empty'}</span>`;
  const characters = [...textOf(value).slice(0, 2 * most + 2)];
  const text = characters
    .slice(0, most)
    .join('')
    .replace(UNSEEN, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return html`<span class="value">${text}</span>${characters.length > most && html`<span class="absent" title="There is more">…</span>`}`;
}
