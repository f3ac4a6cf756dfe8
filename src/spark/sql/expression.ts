import { type ColumnType, parseType } from '../../model/column-type.ts';
import { identifier } from '../../model/sql.ts';
import { call, windowCall } from './calls.ts';
import { cast, unified } from './casts.ts';
import { bitsOf } from './floats.ts';
import { FUNCTIONS } from './functions.ts';
import { memberOf, resolve, type Scope } from './scope.ts';
import { areLong, BIGINT, BOOLEAN, NULL, quoted, refuse, TEXT, type Term } from './term.ts';
import type { Expression } from './tree.ts';

const COMPARISONS: Record<string, string> = {
  COMPARE_EQUAL: '=',
  COMPARE_NOTEQUAL: '<>',
  COMPARE_LESSTHAN: '<',
  COMPARE_GREATERTHAN: '>',
  COMPARE_LESSTHANOREQUALTO: '<=',
  COMPARE_GREATERTHANOREQUALTO: '>=',
  COMPARE_DISTINCT_FROM: 'IS DISTINCT FROM',
  COMPARE_NOT_DISTINCT_FROM: 'IS NOT DISTINCT FROM',
};

const truth = (sql: string): Term => ({ sql: `(${sql})`, type: BOOLEAN });

export function translate(node: Expression | undefined, scope: Scope): Term {
  if (!node) return NULL;
  const inner = (child?: Expression) => translate(child, scope);
  const alike = (...children: (Expression | undefined)[]) => unified(children.map(inner)).sqls;
  switch (node.class) {
    case 'CONSTANT':
      return constant(node);
    case 'COLUMN_REF':
      return resolve(node.column_names ?? [], scope);
    case 'FUNCTION':
      return call(node, scope);
    case 'WINDOW':
      return windowCall(node, scope);
    case 'OPERATOR':
      return operator(node.type, (node.children ?? []).map(inner));
    case 'CAST': {
      const type = typeText(node.type_expr);
      if (type === 'BIT') return { sql: bitsOf(inner(node.child).sql), type: BIGINT };
      const value = inner(node.child);
      if (type === 'BOOLEAN' && !node.try_cast && value.type?.kind === 'text') refuse('a text as a condition');
      return cast(value, parseType(type) ?? refuse(`the type ${type}`));
    }
    case 'COMPARISON':
      return truth(alike(node.left, node.right).join(` ${COMPARISONS[node.type] ?? refuse(node.type)} `));
    case 'BETWEEN': {
      const [value, lower, upper] = alike(node.input, node.lower, node.upper);
      return truth(`${value} BETWEEN ${lower} AND ${upper}`);
    }
    case 'CONJUNCTION':
      return truth(
        (node.children ?? []).map((child) => inner(child).sql).join(node.type === 'CONJUNCTION_AND' ? ' AND ' : ' OR '),
      );
    case 'CASE': {
      const checks = node.case_checks ?? [];
      const { sqls, type } = unified([...checks.map(({ then_expr }) => then_expr), node.else_expr].map(inner));
      const branches = checks.map(({ when_expr }, index) => `WHEN ${inner(when_expr).sql} THEN ${sqls[index]}`);
      if (sqls.at(-1) !== NULL.sql) branches.push(`ELSE ${sqls.at(-1)}`);
      return { sql: `CASE ${branches.join(areLong(branches) ? '\n    ' : ' ')} END`, type };
    }
    case 'SUBQUERY': {
      const { sql, fields } = scope.subquery(node.subquery?.node ?? refuse('an empty subquery'));
      if (node.subquery_type === 'SCALAR') return { sql, type: fields[0]?.type };
      if (node.comparison_type !== 'COMPARE_EQUAL') refuse(`a subquery with ${node.subquery_type}`);
      return truth(`${inner(node.child).sql} IN ${sql}`);
    }
    default:
      return refuse(`an expression of the kind ${node.class}`);
  }
}

function constant({ literal: { kind, text = '' } = { kind: '' } }: Expression): Term {
  if (kind === 'NULL_LITERAL') return NULL;
  if (kind === 'STRING') return { sql: quoted(text), type: TEXT, constant: text };
  if (kind === 'BOOLEAN') return { sql: text, type: BOOLEAN };
  const [, whole, fraction] = /^-?(\d*)(?:\.(\d+))?$/.exec(text) ?? refuse(`the constant ${text}`);
  const type: ColumnType = fraction ? { kind: 'decimal', precision: 38, scale: fraction.length } : BIGINT;
  return `${whole}${fraction ?? ''}`.length > 38 ? refuse(`the constant ${text}`) : { sql: text, type, constant: text };
}

function typeText({ type_name: name = '', children = [], literal }: Partial<Expression> = {}): string {
  if (literal) return literal.text ?? '';
  if (name === 'list') return `${typeText(children[0])}[]`;
  const parts = children.map((child) => (child.alias ? `${identifier(child.alias)} ` : '') + typeText(child));
  return parts.length ? `${name}(${parts.join(',')})` : name;
}

function operator(kind: string, terms: Term[]): Term {
  const [first = NULL, second = NULL] = terms;
  switch (kind) {
    case 'OPERATOR_NOT':
      return truth(`NOT ${first.sql}`);
    case 'OPERATOR_IS_NULL':
      return truth(`${first.sql} IS NULL`);
    case 'OPERATOR_IS_NOT_NULL':
      return truth(`${first.sql} IS NOT NULL`);
    // What throws in DuckDB gives NULL here, or is refused.
    case 'OPERATOR_TRY':
      return first;
    case 'OPERATOR_COALESCE':
      return FUNCTIONS.coalesce?.(...terms) ?? NULL;
    case 'COMPARE_IN': {
      const [value, ...others] = unified(terms).sqls;
      return truth(`${value} IN (${others.join(', ')})`);
    }
    case 'STRUCT_EXTRACT':
    case 'ARRAY_EXTRACT': {
      if (first.type?.kind !== 'list') return memberOf(first, second.constant ?? '');
      if (second.constant?.startsWith('-')) refuse('a position from the end of a list');
      const index = second.constant ? Number(second.constant) - 1 : `int(${second.sql}) - 1`;
      return { sql: `get(${first.sql}, ${index})`, type: first.type.element };
    }
    case 'ARRAY_SLICE': {
      const [from, to] = [second.constant, terms[2]?.sql === 'array()' ? '2147483646' : terms[2]?.constant].map(Number);
      if (!from || !to || from < 0 || to < from) return refuse('a slice that is not written out from its start');
      return {
        sql: `${first.type?.kind === 'list' ? 'slice' : 'substr'}(${first.sql}, ${from}, ${to - from + 1})`,
        type: first.type,
      };
    }
    default:
      return refuse(kind);
  }
}
