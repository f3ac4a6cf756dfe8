import type { Comparison, Dialect, Field, Relation, Select, Session, SqlColumn } from './engine.ts';

/** Some of a relation's rows, with the dialect in which to ask about them. */
export class Rows {
  readonly dialect: Dialect;
  readonly #relation: Relation;
  readonly #conditions: string[];

  constructor(dialect: Dialect, relation: Relation, conditions: string[] = []) {
    this.dialect = dialect;
    this.#relation = relation;
    this.#conditions = conditions;
  }

  /** What follows FROM. */
  get clause(): string {
    return this.#relation.from + this.#where;
  }

  get #where(): string {
    return this.#conditions.length ? ` WHERE ${this.#conditions.join(' AND ')}` : '';
  }

  where(...conditions: (string | undefined)[]): Rows {
    const given = conditions.filter((condition) => condition !== undefined);
    return new Rows(this.dialect, this.#relation, [...this.#conditions, ...given]);
  }

  name(column: SqlColumn): string {
    return this.dialect.identifier(column.name);
  }

  text(column: SqlColumn): string {
    return this.dialect.text(column, this.name(column));
  }

  operand(column: SqlColumn): string {
    return this.dialect.operand?.(column) ?? this.name(column);
  }

  isNull(column: SqlColumn): string {
    return this.dialect.isNull?.(this.operand(column)) ?? `${this.operand(column)} IS NULL`;
  }

  compare(column: SqlColumn, operator: Comparison, value: string): string {
    const own = this.dialect.compare?.(column, operator, value);
    return own ? `(${own})` : `${this.operand(column)} ${operator} ${this.dialect.literal(column, value)}`;
  }

  select(fields: Field[]): Select {
    const texts = fields.map(({ column }) => this.text(column)).join(', ') || 'NULL';
    return { sql: `SELECT ${texts} FROM ${this.clause}`, fields, from: this.#relation.from, where: this.#where };
  }

  /** The exact text of a column's least or greatest value. */
  async extreme(session: Session, end: 'min' | 'max', column: SqlColumn): Promise<string | undefined> {
    const operand = this.operand(column);
    const atEnd = `${operand} = (SELECT ${end}(${operand}) FROM ${this.clause})`;
    const [row] = await session.texts(
      operand === this.name(column)
        ? `SELECT ${this.dialect.text(column, `${end}(${operand})`)} FROM ${this.clause}`
        : `SELECT ${end}(${this.text(column)}) FROM ${this.where(atEnd).clause}`,
    );
    return row?.[0] ?? undefined;
  }
}
