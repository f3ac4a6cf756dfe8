import { snakeCase } from '../../src/model/names.ts';
import { identifier, literal } from '../../src/model/sql.ts';
import { htmlText, markdownText } from '../markup.ts';
import { oneLine, pascalCase, plainName } from '../names.ts';

/** What `{{name.json}}` and the like give. */
export const FORMS = new Map<string, (text: string) => string>(
  Object.entries({
    json: (text: string) => JSON.stringify(text),
    sql: literal,
    identifier,
    html: htmlText,
    markdown: markdownText,
    plain: (text: string) => plainName(text),
    snake: snakeCase,
    pascal: pascalCase,
  }),
);

const quotable = (text: string) => JSON.stringify(text).slice(1, -1);
const codeUnit = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** How a bare `{{name}}` stays text in a file of this name: in markup, inside quotes, or in a comment. */
export function escapeFor(path: string): (text: string) => string {
  if (/\.(html?|xml|svg)$/i.test(path)) return htmlText;
  if (/\.mdx?$/i.test(path)) return markdownText;
  if (/\.(jsonl?|ya?ml|toml)$/i.test(path)) return quotable;
  if (/\.sql$/i.test(path)) return (text) => oneLine(text).replaceAll("'", "''").replaceAll('*/', '* /');
  if (/\.csv$/i.test(path)) return (text) => text.replaceAll('"', '""');
  if (/\.txt$/i.test(path)) return oneLine;
  return (text) => quotable(text).replace(/['`$\u2028\u2029]|(?<=\*)\//g, codeUnit);
}
