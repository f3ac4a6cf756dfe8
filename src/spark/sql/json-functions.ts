import type { ColumnType } from '../../model/column-type.ts';
import { floatText } from './floats.ts';
import type { Translation } from './functions.ts';
import { isValid, membersOf, nodeAs, nodeAsJson, nodeType, normalized, rootOf, stringAsJson } from './json.ts';
import { follow } from './json-path.ts';
import { BOOLEAN, constantOf, JSON_TEXT, lambda, once, refuse, TEXT, type Term } from './term.ts';

/** A function of the node at a path; or of each node, where there are several paths or a `[*]`. */
const atPath =
  (type: ColumnType, read: (node: string) => string): Translation =>
  (json, path?: Term) => {
    const list: ColumnType = { kind: 'list', element: type };
    if (path?.items) {
      const nodes = (root: string) => path.items?.map((one) => follow(root, constantOf(one)).sql).join(', ');
      const all = once(rootOf(json.sql), (root) => `CASE WHEN ${root} IS NOT NULL THEN array(${nodes(root)}) END`);
      return { sql: `transform(${all}, ${lambda(read)})`, type: list };
    }
    const { sql, isList } = follow(rootOf(json.sql), path ? constantOf(path) : '');
    return isList ? { sql: `transform(${sql}, ${lambda(read)})`, type: list } : { sql: read(sql), type };
  };

function asJson({ sql, type = TEXT }: Term): string {
  if (type.kind === 'json') return sql;
  if (type.kind === 'double') return floatText(sql, 'double', 'json');
  if (type.kind === 'text') return once(sql, (text) => `IF(${text} IS NULL, NULL, ${stringAsJson(text)})`);
  if (type.kind !== 'list') return refuse(`to_json of a ${type.kind}`);
  const items = `transform(${sql}, ${lambda((item) => asJson({ sql: item, type: type.element }))})`;
  return `('[' || array_join(${items}, ',', 'null') || ']')`;
}

/** The type in a structure such as `["VARCHAR"]`. */
function structure(shape: unknown): ColumnType {
  if (Array.isArray(shape)) return { kind: 'list', element: structure(shape[0]) };
  if (typeof shape === 'object' && shape)
    return {
      kind: 'struct',
      members: Object.entries(shape).map(([name, inner]) => ({ name, type: structure(inner) })),
    };
  return shape === 'VARCHAR' ? TEXT : shape === 'JSON' ? JSON_TEXT : refuse(`reading JSON as ${shape}`);
}

export const JSON_FUNCTIONS: Record<string, Translation> = {
  json_valid: (json) => ({ sql: isValid(json.sql), type: BOOLEAN }),
  json_extract: atPath(JSON_TEXT, nodeAsJson),
  json_extract_string: atPath(TEXT, (node) => nodeAs(node, TEXT)),
  '->>': atPath(TEXT, (node) => nodeAs(node, TEXT)),
  json_exists: atPath(BOOLEAN, (node) => `(${node} IS NOT NULL)`),
  to_json: (term) => ({ sql: asJson(term), type: JSON_TEXT }),
  json_type: atPath(TEXT, nodeType),
  json_normalize: (json) => ({ sql: normalized(json.sql), type: TEXT }),
  json_keys: (json) => {
    const keys = `coalesce(map_keys(${membersOf(rootOf(json.sql))}), IF(${json.sql} IS NULL, NULL, array()))`;
    return {
      sql: `transform(${keys}, ${lambda((key) => `substr(${key}, 2)`)})`,
      type: { kind: 'list', element: TEXT },
    };
  },
  from_json: (json, shape) => {
    const type = structure(JSON.parse(constantOf(shape)));
    return { sql: nodeAs(rootOf(json.sql), type), type };
  },
  // Promote makes a map only to write it as JSON.
  map: (keys, values) => ({ sql: `to_json(map_from_arrays(${keys.sql}, ${values.sql}))`, type: JSON_TEXT }),
};
