import { oneLine } from './names.ts';

const entity = (character: string) => `&#${character.codePointAt(0)};`;

export const htmlText = (text: string) => text.replace(/[&<>"']/g, entity);

/** For any place in a line, a table's cell too. An `_` inside a word means nothing, so names stay readable. */
export function markdownText(text: string): string {
  return oneLine(text)
    .replace(/[&<>{}]/g, entity)
    .replace(/[\\`*[\]|~$]|(?<!&)#|(?<![\p{L}\p{N}]_*)_|_(?!_*[\p{L}\p{N}])|^[-+=]|(?<=^\d+)[.)]|:(?=\/\/)/gu, '\\$&');
}
