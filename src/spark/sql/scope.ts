import type { ColumnType } from '../../model/column-type.ts';
import { named, refuse, type Term } from './term.ts';
import type { Query, Source } from './tree.ts';

export interface Field {
  name: string;
  type?: ColumnType;
  /** The alias of its table. */
  of?: string;
  /** The right side's column of a `USING`, which only its full name reaches. */
  hidden?: boolean;
}

/** A query or a table in Spark SQL, with its columns. */
export interface Relation {
  sql: string;
  fields: Field[];
}

/** What the names in an expression can mean. */
export interface Scope {
  fields: Field[];
  /** The parameters of lambdas, which hide columns. */
  parameters: ReadonlyMap<string, Term>;
  /** A column of the same SELECT, which a column of its tables hides. */
  alias?(name: string): Term | undefined;
  /** An item of a list. The lists of one SELECT are unnested side by side. */
  unnest?(list: Term): Term;
  subquery(query: Query): Relation;
}

/** Gives the Spark view that stands for a table, or for the landed parts that a `read_json` lists. */
export type Catalog = (source: Source) => Relation;

export const isSame = (one?: string, other?: string) => one?.toLowerCase() === other?.toLowerCase();

export const fullName = ({ name, of }: Field) => (of ? `${named(of)}.${named(name)}` : named(name));

export function memberOf({ sql, type }: Term, which: string | number): Term {
  const members = type?.kind === 'struct' ? type.members : [];
  const member = typeof which === 'number' ? members[which - 1] : members.find(({ name }) => isSame(name, which));
  return member ? { sql: `${sql}.${named(member.name)}`, type: member.type } : refuse(`the member ${which} of ${sql}`);
}

const indexes = new WeakMap<Field[], Map<string, Field[]>>();

/** A query over a wide table looks up names many thousand times. */
function fieldsNamed(fields: Field[], name = ''): Field[] {
  let index = indexes.get(fields);
  if (!index) {
    index = new Map();
    for (const field of fields) {
      const key = field.name.toLowerCase();
      index.set(key, [...(index.get(key) ?? []), field]);
    }
    indexes.set(fields, index);
  }
  return index.get(name.toLowerCase()) ?? [];
}

export function resolve(names: string[], { fields, parameters, alias }: Scope): Term {
  const [first = '', second, ...rest] = names;
  const qualified = fieldsNamed(fields, second).find(({ of }) => isSame(of, first));
  if (qualified) return rest.reduce(memberOf, { sql: fullName(qualified), type: qualified.type });
  const field = fieldsNamed(fields, first).find(({ hidden }) => !hidden);
  const term = parameters.get(first) ?? (field && { sql: named(field.name), type: field.type }) ?? alias?.(first);
  return names.slice(1).reduce(memberOf, term ?? refuse(first));
}
