import { stringify } from 'yaml';

/** Text that no version of YAML reads as anything else. */
const PLAIN = /^(?!(?:true|false|null|yes|no|on|off|y|n|e[+-]?\d+)$)[a-z_](?:[\w ,.()/'-]*[\w.)])?$/i;
// Other tools read contracts as YAML 1.1, where a bare `no` or `on` is a boolean.
const OPTIONS = { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false } as const;

/** An item of a list, with comment lines above it. With no item, it is only the comment. */
export class Remarked {
  readonly lines: string[];
  readonly item: unknown;

  constructor(lines: string[], item?: unknown) {
    this.lines = lines;
    this.item = item;
  }
}

const isPlain = (value: unknown) => typeof value === 'boolean' || (typeof value === 'string' && PLAIN.test(value));
const isFilled = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && Object.values(value).some((inner) => inner !== undefined);

/** YAML 1.1 ends a line at these, and the library writes them as they are. */
const OLD_BREAKS = /[\u0085\u2028\u2029]/g;
const hasOldBreak = (value: unknown) => typeof value === 'string' && value.search(OLD_BREAKS) >= 0;
const escaped = (value: unknown) =>
  JSON.stringify(value).replace(OLD_BREAKS, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Block-style YAML. The library's document tree takes seconds for a large catalog, so it spells only the odd values. */
export function yamlText(value: object, indent = ''): string {
  let text = '';
  if (Array.isArray(value)) {
    for (const item of value) text += itemText(item, indent);
    return text;
  }
  for (const [key, inner] of Object.entries(value)) {
    if (inner === undefined) continue;
    if (isPlain(key) && isPlain(inner)) text += `${indent}${key}: ${inner}\n`;
    else if (isPlain(key) && Number.isSafeInteger(inner)) text += `${indent}${key}: ${inner}\n`;
    else if (isPlain(key) && isFilled(inner)) text += `${indent}${key}:\n${yamlText(inner, `${indent}  `)}`;
    else if (isPlain(key) && hasOldBreak(inner)) text += `${indent}${key}: ${escaped(inner)}\n`;
    else text += byLibrary({ [key]: inner }, indent);
  }
  return text;
}

function itemText(item: unknown, indent: string): string {
  if (item instanceof Remarked) {
    // A name from the source cannot break out of a comment.
    const comments = item.lines.map((line) => `${indent}# ${line.replace(/[\p{Cc}\u2028\u2029]/gu, ' ')}\n`);
    return comments.join('') + (item.item === undefined ? '' : itemText(item.item, indent));
  }
  if (isPlain(item)) return `${indent}- ${item}\n`;
  if (isFilled(item)) return `${indent}- ${yamlText(item, `${indent}  `).slice(indent.length + 2)}`;
  return byLibrary([item], indent);
}

function byLibrary(value: object, indent: string): string {
  return stringify(value, OPTIONS).replace(/(?<=^|\n)(?=[^\n])/g, indent);
}
