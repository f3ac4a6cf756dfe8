import type { Contract } from '../model/contract.ts';
import { condition, identifier } from '../model/sql.ts';
import { checkFilter } from './filter.ts';
import { treeOf } from './parse.ts';
import { nested } from './sql/from.ts';
import { translateQuery } from './sql/query.ts';
import type { Relation } from './sql/scope.ts';
import { refuse } from './sql/term.ts';
import { argumentsOf, type Expression, nodesOf, type Query, type Source } from './sql/tree.ts';
import type { Statement, Update } from './statement.ts';

/** Where Spark finds what a query reads, and leaves what it gives. A relation is a view there. */
export interface Site {
  /** A table of the target, by its quoted, full name. */
  stored(table: string): Promise<Relation>;
  /** The lines of the parts that a `read_json` lists. */
  landed(call: Expression): Promise<Relation>;
  /** The years in which Spark's Java and DuckDB disagree on a time zone, where that can be asked. */
  unlikeYears?(zone: string): Promise<number[]>;
  keep(name: string, query: Relation): Promise<Relation & { rows: number }>;
  /** Only where `landed` always gives the same view. */
  translations?: Translations;
}

/** By a query's text, its translation, unless that depends on a table. It is entered before it is ready. */
export type Translations = Map<string, Promise<Relation | undefined>>;

const pathOf = ({ qualified_name }: Source) => qualified_name?.path ?? [];
const readsParts = (node: Source) => node.function?.function_name === 'read_json';

/** Promote's temporary tables and views, which live in Spark, and the translation of queries that may read them. */
export class WorkTables {
  readonly #site: Site;
  readonly #filters: string[];
  readonly #tables = new Map<string, Relation>();
  readonly #views = new Map<string, Query>();

  constructor(site: Site, contracts: Contract[]) {
    this.#filters = contracts.flatMap(({ filter }) => filter ?? []);
    this.#site = site;
  }

  /** Whether a query reads a work table, or else landed parts if those count. */
  async areReadBy(query: string, orParts = false): Promise<boolean> {
    const names = [...this.#tables.keys(), ...this.#views.keys()];
    if (!orParts && !names.some((name) => query.includes(identifier(name)))) return false;
    const isOurs = (node: Source) => node.type === 'BASE_TABLE' && names.includes(pathOf(node).join('.'));
    return nodesOf(await treeOf(query), (node) => isOurs(node) || (orParts && readsParts(node))).length > 0;
  }

  async translate(query: string): Promise<Relation> {
    for (const filter of this.#filters) if (query.includes(condition(filter))) await checkFilter(filter);
    const { translations } = this.#site;
    const known = translations?.has(query) && (await translations.get(query));
    if (known) return known;
    const made = treeOf(query).then((tree) => this.#translate(tree));
    translations?.set(
      query,
      made.then(
        ({ relation, readsTable }) => (readsTable ? undefined : relation),
        () => undefined,
      ),
    );
    return (await made).relation;
  }

  /** Carries out a statement that writes a work table, and gives its number of rows. Undefined for any other. */
  async perform(statement: Statement): Promise<number | undefined> {
    switch (statement.kind) {
      case 'table':
        return this.#keep(statement.name, statement.query);
      case 'view':
        this.#views.set(statement.name, await treeOf(statement.query));
        return 0;
      case 'update':
        return this.#update(statement);
      case 'drop':
        return 0;
      default:
        return undefined;
    }
  }

  /** Makes a view of Spark known by a name. */
  adopt(name: string, view: Relation): void {
    this.#tables.set(name, view);
  }

  clear(): void {
    this.#tables.clear();
    this.#views.clear();
  }

  async #keep(name: string, query: string): Promise<number> {
    const { rows, ...view } = await this.#site.keep(name, await this.translate(query));
    this.#tables.set(name, view);
    return rows;
  }

  /** Files do not change, so an UPDATE makes the table anew. */
  #update({ table, column, value, condition: where }: Update): Promise<number> | undefined {
    const name = table.slice(1, -1);
    const columns = this.#tables
      .get(name)
      ?.fields.map(({ name: own }) =>
        own === column
          ? `CASE WHEN ${where} THEN ${value} ELSE ${identifier(own)} END AS ${identifier(own)}`
          : identifier(own),
      );
    return columns && this.#keep(name, `SELECT ${columns.join(', ')} FROM ${table}`);
  }

  async #translate(tree: Query): Promise<{ relation: Relation; readsTable: boolean }> {
    const found = new Map<Source, Relation | undefined>();
    for (const node of nodesOf(tree, (one) => one.function || one.qualified_name || one.function_name === 'timezone')) {
      if (node.function && readsParts(node)) found.set(node, await this.#site.landed(node.function));
      if (node.function_name === 'timezone') await this.#addUnlikeYears(node);
      if (node.type === 'BASE_TABLE') found.set(node, await this.#relation(pathOf(node)));
    }
    let readsTable = false;
    const relation = translateQuery(tree, (source) => {
      readsTable ||= !readsParts(source);
      return found.get(source) ?? refuse(`the table ${pathOf(source).join('.')}`);
    });
    return { relation, readsTable };
  }

  async #addUnlikeYears(call: Expression): Promise<void> {
    const zone = argumentsOf(call)[0]?.literal?.text;
    const years = zone && zone !== 'UTC' ? await this.#site.unlikeYears?.(zone) : undefined;
    const literal = { kind: 'STRING', text: years?.join(', ') };
    call.arguments?.splice(2, 1, { expression: { class: 'CONSTANT', type: 'VALUE_CONSTANT', literal } });
  }

  async #relation([name = '', ...rest]: string[]): Promise<Relation | undefined> {
    if (rest.length > 0) return this.#site.stored([name, ...rest].map(identifier).join('.'));
    const view = this.#views.get(name);
    if (!view) return this.#tables.get(name);
    const { sql, fields } = (await this.#translate(view)).relation;
    return { sql: nested(sql), fields };
  }
}
