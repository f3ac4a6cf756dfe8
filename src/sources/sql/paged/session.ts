import type { Dialect, Field, Relation, Select, Session, TableFacts } from '../engine.ts';
import { writeRows } from '../write-rows.ts';
import { type Catalog, catalogued, referencesIn, tableOf, tablesIn } from './catalog.ts';
import type { TypedColumn } from './column.ts';
import { fieldFacts } from './field-facts.ts';
import { type Link, PAGE_ROWS, type Texts, type Wire } from './link.ts';
import { needsSample, SAMPLE_ROWS, sample } from './sample.ts';

const LONG_PAGE_ROWS = 50;
const MOST_FLOAT_DIGITS = 9;

const isReadable = ({ isUnreadable }: TypedColumn) => !isUnreadable;
const pageRows = (columns: TypedColumn[]) => (columns.some(({ isLong }) => isLong) ? LONG_PAGE_ROWS : PAGE_ROWS);

/** The rows of a select. `pages` runs a statement. */
export type PagesOf<Column extends TypedColumn> = (
  select: Select<Column>,
  pages: (sql: string) => AsyncIterable<Texts[]>,
) => AsyncIterable<Texts[]>;

/** All of a session but its transactions, for a driver that gives rows a page at a time. */
export function pagedSession<Column extends TypedColumn, Own extends Wire>(
  link: Link<Own>,
  catalog: Catalog<Column, Own>,
  dialect: Dialect<Column>,
  pagesOf: PagesOf<Column> = ({ sql }, pages) => pages(sql),
): Omit<Session<Column>, 'begin' | 'end'> {
  function samplesOf(columns: Column[], from: string) {
    const texts = columns.map((column) => dialect.text(column, dialect.identifier(column.name)));
    return sample(columns, link.pages(catalog.firstRows(SAMPLE_ROWS, texts.join(', '), from), pageRows(columns)));
  }

  async function describe(relation: Required<Relation>, brief: boolean): Promise<TableFacts> {
    const { columns: all, ...facts } = await tableOf(link, catalog, relation);
    const columns = all.filter(isReadable);
    const uncertain = brief ? [] : columns.filter(needsSample);
    const samples = uncertain.length > 0 ? await samplesOf(uncertain, relation.from) : undefined;
    return {
      ...facts,
      fields: columns.map((column) => fieldFacts(column, samples?.get(column.name), facts.key.includes(column.name))),
      references: referencesIn(await link.texts(catalog.references(catalogued(relation) ?? relation.table))),
      nestedSecrets: [...(samples?.values() ?? [])].flatMap(({ secrets }) => secrets.paths),
      cursorCandidates: columns.filter(({ isVersion }) => isVersion).map(({ name }) => name),
      notices: all
        .filter(({ isUnreadable }) => isUnreadable)
        .map(({ name, declared }) => `${name} is left out, as das cannot read ${declared}; a query can convert it`),
    };
  }

  return {
    tables: async () => tablesIn(await link.texts(catalog.tables)),
    describe,
    async shape(relation) {
      const { columns, key, rows, bytes } = await tableOf(link, catalog, relation);
      return { columns: columns.filter(isReadable), key, rows, bytes };
    },
    texts: (sql) => link.texts(sql),
    stream(select, emit) {
      const { fields } = select;
      const pages = pagesOf(select, (sql) => link.pages(sql, pageRows(fields.map(({ column }) => column))));
      return writeRows(withShortFloats(pages, fields), fields, emit);
    },
    close: async () => link.close(),
  };
}

/** A driver widens a float to a double, which prints 0.1 as 0.10000000149011612. */
async function* withShortFloats(pages: AsyncIterable<Texts[]>, fields: Field<TypedColumn>[]) {
  const floats = fields.flatMap(({ column }, index) => (column.type?.kind === 'float' ? index : []));
  for await (const page of pages) {
    for (const index of floats) for (const row of page) row[index] &&= shortFloat(row[index]);
    yield page;
  }
}

function shortFloat(text: string): string {
  const float = Number(text);
  for (let digits = 1; float !== 0 && digits <= MOST_FLOAT_DIGITS; digits++) {
    const rounded = Number(float.toPrecision(digits));
    if (Math.fround(rounded) === float) return String(rounded);
  }
  return text;
}
