import type { ColumnType } from '../../model/column-type.ts';
import { STRING_BODY } from './regex.ts';
import { lambda, named, once, quoted, refuse, refused } from './term.ts';

// Spark respells numbers, and gives the string "[1]" and the list [1] as one text. So JSON is marked before Spark
// parses it: a string or key gets a `|` in front, and any other scalar becomes a string with a `|` behind. A "node" is
// what `from_json` gives as a STRING for a marked value.

const WORD = String.raw`[\w.+-]++`;
const replaced = (text: string, pattern: string, by: string) =>
  `regexp_replace(${text}, ${quoted(pattern)}, ${quoted(by)})`;

export const marked = (json: string, scalar = WORD) => replaced(json, `"(${STRING_BODY})"|(${scalar})`, '"$2|$1"');

/** In an object or a list, Spark writes a character past U+FFFF as two escapes. */
function withWholeCharacters(node: string): string {
  const pieces = `regexp_extract_all(${node}, ${quoted(String.raw`(?:\\uD...){2}|\\.|[^\\]++`)}, 0)`;
  const whole = (piece: string) =>
    `IF(startswith(${piece}, '\\\\uD'), decode(unhex(replace(${piece}, '\\\\u')), 'UTF-16BE'), ${piece})`;
  return `IF(contains(${node}, '\\\\uD'), array_join(transform(${pieces}, ${lambda(whole)}), ''), ${node})`;
}

const unmarked = (node: string) =>
  replaced(withWholeCharacters(node), String.raw`(")\|(${STRING_BODY}")|"(${WORD})\|"|^(${WORD})\|`, '$1$2$3$4');

export const parsed = (json: string, schema: string) =>
  `from_json(${json}, ${quoted(schema)}, map('mode', 'FAILFAST'))`;

const withoutTrailingCommas = (json: string) =>
  replaced(json, String.raw`("${STRING_BODY}")|(?<![\[{,:\s])\s*+,\s*+(?=[\]}])`, '$1');

export const rootOf = (json: string) =>
  `get(${parsed(`'[' || ${marked(withoutTrailingCommas(json))} || ']'`, 'ARRAY<STRING>')}, 0)`;

export const itemsOf = (node: string) =>
  once(node, (list) => `CASE WHEN startswith(${list}, '[') THEN ${parsed(list, 'ARRAY<STRING>')} END`);

export const membersOf = (node: string) =>
  once(node, (object) => `CASE WHEN startswith(${object}, '{') THEN ${parsed(object, 'MAP<STRING, STRING>')} END`);

export const stringAsJson = (text: string) => replaced(`to_json(array(${text}))`, String.raw`\A\[|\]\z`, '');

export const nodeAsJson = (node: string) =>
  once(node, (value) => `IF(startswith(${value}, '|'), ${stringAsJson(`substr(${value}, 2)`)}, ${unmarked(value)})`);

/** A node as `from_json` or `read_json` gives it in DuckDB. */
export function nodeAs(node: string, type: ColumnType): string {
  switch (type.kind) {
    case 'text':
      return once(
        node,
        (value) =>
          `CASE WHEN startswith(${value}, '|') THEN substr(${value}, 2) WHEN ${value} <> 'null|' THEN ${unmarked(value)} END`,
      );
    case 'json':
      return once(node, (value) => `CASE WHEN ${value} <> 'null|' THEN ${nodeAsJson(value)} END`);
    case 'integer':
      return `CAST(replace(${node}, '|') AS ${type.name})`;
    case 'list':
      return `transform(${itemsOf(node)}, ${lambda((item) => nodeAs(item, type.element))})`;
    case 'struct':
      return once(membersOf(node), (all) => {
        const members = type.members.map(
          (member) => `${quoted(member.name)}, ${nodeAs(`${all}[${quoted(`|${member.name}`)}]`, member.type)}`,
        );
        return `CASE WHEN ${all} IS NOT NULL THEN named_struct(${members.join(', ')}) END`;
      });
    default:
      return refuse(`reading JSON as ${type.kind}`);
  }
}

export const markedName = (name: string) => named(`|${name}`);

const HEX = '[0-9a-fA-F]';
const CODE_UNITS = String.raw`u(?![dD][89a-fA-F])${HEX}{4}|u[dD][89abAB]${HEX}{2}\\u[dD][c-fC-F]${HEX}{2}`;
const STRING = String.raw`"(?:[^"\\\x00-\x1F]++|\\(?:["\\/bfnrt]|${CODE_UNITS}))*+"`;
const SCALAR = String.raw`true|false|null|-?(?:(?:0|[1-9]\d*+)(?:\.\d++)?(?:[eE][+-]?\d++)?|(?i:nan|inf(?:inity)?))`;
const TOKENS = String.raw`\A(?:${STRING}|(?:${SCALAR})(?![\w.+-])|[\[\]{}:, \t\r\n])*+\z`;

/** A pattern judges the tokens, as leniently as DuckDB does, and Spark's parser judges only their order. */
export function isValid(json: string): string {
  return once(json, (text) => {
    const shape = withoutTrailingCommas(replaced(replaced(text, `"${STRING_BODY}"`, '""'), WORD, '0'));
    const items = `from_json('[' || ${shape} || ',"end"]', 'ARRAY<STRING>')`;
    return (
      `CASE WHEN NOT ${text} RLIKE ${quoted(TOKENS)} THEN false WHEN array_position(${items}, 'end') = 2 THEN true` +
      ` WHEN regexp_count(${text}, ${quoted(String.raw`[\[{]`)}) > 990 THEN ${refused('a large value that is broken JSON, or is nested 1,000 deep')}` +
      ` WHEN ${text} IS NOT NULL THEN false END`
    );
  });
}

/**
 * Sorts the keys of JSON that holds no number. A VARIANT sorts by UTF-16, so for that while, a prefix moves the
 * characters past U+FFFF to the end.
 */
export function normalized(json: string): string {
  const plain = nodeAsJson(rootOf(json));
  const prefixed = replaced(replaced(plain, '\uffff', '$0a'), String.raw`[\x{10000}-\x{10FFFF}]`, '\uffffb$0');
  return once(prefixed, (text) => {
    const sorted = `coalesce(to_json(try_parse_json(${text})), ${refused('a JSON object that repeats a key')})`;
    return `CASE WHEN ${text} IS NOT NULL THEN ${replaced(sorted, '\uffffb|(\uffff)a', '$1')} END`;
  });
}

const NODE_TYPES = "map('[', 'ARRAY', '{', 'OBJECT', '|', 'VARCHAR', 'n', 'NULL', 't', 'BOOLEAN', 'f', 'BOOLEAN')";

/** The kinds of numbers are not told apart. */
export const nodeType = (node: string) =>
  once(`left(${node}, 1)`, (first) => `IF(${first} IS NULL, NULL, coalesce(${NODE_TYPES}[${first}], 'DOUBLE'))`);
