import { oneLine } from '../names.ts';
import type { ForeignKey, Relation } from '../relations.ts';

// Mermaid draws nothing past these, unless it is configured to.
const MAX_CHARACTERS = 50_000;
const MAX_EDGES = 500;

/** Mermaid spells a character as `#35;`. It takes a line with `direction LR` for a setting, even inside quotes. */
function label(text: string): string {
  const odd = /[^\p{L}\p{N}_ .,-]|(?<=direction) |(?<![\p{L}\p{N}])_/giu;
  return `"${oneLine(text).replace(odd, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** An entity-relationship diagram of the tables, or undefined if it is too large to draw. */
export function diagram(relations: Relation[], foreignKeys: ForeignKey[]): string | undefined {
  const all = new Set([...relations, ...foreignKeys.flatMap(({ from, to }) => [from, to])]);
  const entity = ({ source, table }: Relation) => label(`${source}.${table}`);
  const edges = foreignKeys.map(({ from, columns, to }) => {
    const isKey = columns.length === from.key.length && columns.every((column) => from.key.includes(column));
    const ends = `${columns.every(({ required }) => required) ? '||' : '|o'}--${isKey ? 'o|' : 'o{'}`;
    return `${entity(to)} ${ends} ${entity(from)} : ${label(columns.map(({ name }) => name).join(', '))}`;
  });
  const text = ['erDiagram', ...[...all].map(entity), ...new Set(edges)].join('\n  ');
  return text.length <= MAX_CHARACTERS && edges.length <= MAX_EDGES ? `\`\`\`mermaid\n${text}\n\`\`\`` : undefined;
}
