import { translate } from './expression.ts';
import { FUNCTIONS } from './functions.ts';
import { memberOf, type Scope } from './scope.ts';
import { BIGINT, BOOLEAN, NULL, named, quoted, refuse, TEXT, type Term } from './term.ts';
import { argumentsOf, type Expression, type Order } from './tree.ts';

const keepingType =
  (name: string) =>
  (...terms: Term[]): Term => ({ sql: `${name}(${terms.map(({ sql }) => sql).join(', ')})`, type: terms[0]?.type });

/** Aggregates and window functions. */
const OVER_ROWS: Record<string, (...terms: Term[]) => Term> = {
  ...Object.fromEntries(['min', 'max', 'lag'].map((name) => [name, keepingType(name)])),
  count_star: () => ({ sql: 'count(*)', type: BIGINT }),
  count: (term = { sql: '*' }) => ({ sql: `count(${term.sql})`, type: BIGINT }),
  count_if: ({ sql }) => ({ sql: `count_if(${sql})`, type: BIGINT }),
  row_number: () => ({ sql: 'row_number()', type: BIGINT }),
  bool_or: ({ sql }) => ({ sql: `bool_or(${sql})`, type: BOOLEAN }),
  // A sum of hashes does not fit a BIGINT.
  sum: ({ sql, type }) =>
    type?.kind === 'integer'
      ? { sql: `sum(CAST(${sql} AS DECIMAL(28,0)))`, type: { kind: 'integer', name: 'hugeint' } }
      : refuse(`the sum of a ${type?.kind}`),
};

const entry = <Value>(table: Record<string, Value>, name: string) =>
  Object.hasOwn(table, name) ? table[name] : undefined;

export function call(node: Expression, scope: Scope): Term {
  const { function_name: name = '', filter } = node;
  if (node.distinct || node.order_bys?.orders) refuse(`DISTINCT or ORDER BY in ${name}`);
  if (name === 'list_transform' || name === 'list_filter') return overItems(name, argumentsOf(node), scope);
  const terms = argumentsOf(node).map((argument) =>
    argument.class === 'STAR' ? { sql: '*' } : translate(argument, scope),
  );
  const [first = NULL, second = NULL] = terms;
  if (name === 'unnest' && scope.unnest) return scope.unnest(first);
  if (name === 'struct_extract') return memberOf(first, second.constant ?? '');
  if (name === 'struct_extract_at') return memberOf(first, Number(second.constant));
  if (name === 'struct_pack') {
    const members = (node.arguments ?? []).map(({ name: given, expression }, index) => ({
      name: given ?? expression.column_names?.at(-1) ?? refuse('a member with no name'),
      type: terms[index]?.type ?? TEXT,
    }));
    const pairs = members.map((member, index) => `${quoted(member.name)}, ${terms[index]?.sql}`);
    return { sql: `named_struct(${pairs.join(', ')})`, type: { kind: 'struct', members } };
  }
  const term = (entry(OVER_ROWS, name) ?? entry(FUNCTIONS, name) ?? refuse(`the function ${name}`))(...terms);
  return filter ? { ...term, sql: `${term.sql} FILTER (WHERE ${translate(filter, scope).sql})` } : term;
}

function overItems(name: string, [listed, lambda]: Expression[], scope: Scope): Term {
  const list = translate(listed, scope);
  const { lhs, expr } = lambda ?? {};
  const [item = '', position] = (lhs?.arguments ? argumentsOf(lhs) : [lhs]).map((one) => one?.column_names?.[0]);
  const parameters = new Map(scope.parameters);
  parameters.set(item, { sql: named(item), type: list.type?.kind === 'list' ? list.type.element : undefined });
  if (position) parameters.set(position, { sql: `(${named(position)} + 1)`, type: BIGINT });
  const body = translate(expr, { ...scope, parameters });
  const mapping = `${position ? `(${named(item)}, ${named(position)})` : named(item)} -> ${body.sql}`;
  return name === 'list_filter'
    ? { sql: `filter(${list.sql}, ${mapping})`, type: list.type }
    : { sql: `transform(${list.sql}, ${mapping})`, type: { kind: 'list', element: body.type ?? TEXT } };
}

/** DuckDB puts NULL last in both directions. */
export function ordering(orders: Order[], scope: Scope): string {
  const key = ({ type, null_order, expression }: Order) =>
    `${translate(expression, scope).sql}${type === 'DESCENDING' ? ' DESC' : ''} NULLS ${/FIRST/.test(null_order) ? 'FIRST' : 'LAST'}`;
  return `ORDER BY ${orders.map(key).join(', ')}`;
}

export function windowCall(node: Expression, scope: Scope): Term {
  if (node.start !== 'UNBOUNDED_PRECEDING' || node.end !== 'CURRENT_ROW_RANGE' || node.ignore_nulls)
    refuse('a window with a frame');
  const { sql, type } = call(node, scope);
  const clauses = [
    node.partitions && `PARTITION BY ${node.partitions.map((key) => translate(key, scope).sql).join(', ')}`,
    node.orders && ordering(node.orders, scope),
  ];
  return { sql: `${sql} OVER (${clauses.filter(Boolean).join(' ')})`, type };
}
