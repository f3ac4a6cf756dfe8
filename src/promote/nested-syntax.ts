import type { Column } from '../model/contract.ts';
import type { Encoding } from '../model/load.ts';
import { literal } from '../model/sql.ts';
import { textOf } from './convert.ts';
import { childElements, elementRules, hasOnlyText, xmlText } from './elements.ts';
import { bind } from './expression.ts';
import { isJson, marked, markedMembers, unmarked } from './json-text.ts';
import type { Rule } from './rules.ts';

/** How an encoding spells what is nested. A value is `found` in its owner, and its `text` is what gets converted. */
export interface Syntax {
  /** The text of a column's struct or list, as `members` and `items` take it. */
  enter(text: string): string;
  /** A list with what is found for each member. */
  members(text: string, members: Column[]): string;
  /** A list with what is found for each item. */
  items(text: string): string;
  /** What is found, as a record's field would have landed. */
  landed(found: string, part: Column): string;
  text(landed: string, part: Column): string;
  /** Whether the text of a struct or list has the shape for it. */
  fits(text: string, column: Column): string;
  rules(landed: string, part: Column): Rule[];
  /** A text as a message shows it. */
  shown(text: string, part: Column): string;
}

export const holdsParts = ({ members, item }: Column) => members !== undefined || item !== undefined;

export const syntaxOf = (encoding: Encoding): Syntax => (encoding === 'xml' ? XML : jsonSyntax(encoding));

const XML: Syntax = {
  enter: (text) => text,
  members: (text, members) =>
    `[${members.map(({ fields }) => `coalesce(${fields.map((field) => childElements(text, field)).join(', ')})`).join(', ')}]`,
  items: (text) => `list_transform(json_extract(${text}, '$[*]'), lambda "#element": '[' || "#element" || ']')`,
  landed: (found) => found,
  text: xmlText,
  fits: (text, { members }) =>
    !members || members.some(({ fields }) => fields.includes('#text')) ? 'true' : `NOT ${hasOnlyText(text)}`,
  rules: elementRules,
  shown: (text, part) => (holdsParts(part) ? `json_extract_string(${text}, '$[0]')` : text),
};

const BSON_WRAPPER = String.raw`^\{"\|\$(date|oid|number[A-Z]\w+|uuid|binary|symbol|timestamp|regularExpression)"`;

/** Numbers are marked once, at the top, so what is found is `|text`, `1.10|`, `true`, or marked JSON. */
function jsonSyntax(encoding: Encoding): Syntax {
  const isNested = (found: string) => `(prefix(${found}, '{') OR prefix(${found}, '['))`;
  const plain = (found: string, string: (content: string) => string) =>
    `CASE WHEN prefix(${found}, '|') THEN ${string(`${found}[2:]`)} WHEN suffix(${found}, '|') THEN rtrim(${found}, '|') ELSE ${unmarked(found)} END`;
  const content = (found: string) => plain(found, (text) => text);
  const enter = (text: string) =>
    `CASE WHEN NOT ${isJson(text)} THEN '|' || ${text}
      WHEN ${isNested(text)} THEN ${marked(text)} ELSE json_extract_string(${marked(text)}, '$') END`;
  return {
    enter,
    members: (text, members) =>
      markedMembers(
        text,
        members.map(({ fields }) => fields),
      ),
    items: (text) => `json_extract_string(${text}, '$[*]')`,
    landed(found, part) {
      if (part.path.length > 0) return content(found);
      if (holdsParts(part)) return found;
      return part.type.kind === 'json' ? plain(found, (text) => `to_json(${text})::VARCHAR`) : content(found);
    },
    text(landed, part) {
      if (!holdsParts(part)) return textOf(landed, part, encoding);
      const entered = (text: string) => bind(textOf(text, part, encoding), '"#inner"', enter);
      if (part.path.length > 0) return entered(landed);
      // JSON can stand inside a string, as each item of PostgreSQL's jsonb[] does.
      return `CASE WHEN prefix(${landed}, '|') THEN ${entered(`${landed}[2:]`)} ELSE ${landed} END`;
    },
    fits(text, { members }) {
      if (!members) return `prefix(${text}, '[')`;
      return `prefix(${text}, '{')${encoding === 'bson' ? ` AND NOT regexp_matches(${text}, ${literal(BSON_WRAPPER)})` : ''}`;
    },
    rules: () => [],
    shown: (text, part) => (holdsParts(part) ? content(text) : text),
  };
}
