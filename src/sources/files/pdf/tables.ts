import { foldHeader } from '../../../model/fields.ts';
import { failure } from '../../../model/problem.ts';
import type { DataFile } from '../format.ts';
import { type Block, blocksOf } from './blocks.ts';
import { columnsOf, type Doubt } from './columns.ts';
import { isData, linesOf } from './lines.ts';
import { isAligned, type Line, overlaps, textOf } from './page.ts';
import { readPages } from './read-pages.ts';
import { type PdfRow, rowsOf } from './rows.ts';

/** A header and the lines under it, up to the next header. */
type Stretch = Pick<Block, 'header' | 'body'>;

export interface PdfTable {
  firstPage: number;
  /** Refuses a table that could be read in more than one way. */
  read(): { names: string[]; rows: PdfRow[] };
  /** The names of its columns, as far as they can be told. */
  headings(): string[];
}

const EXPORT = 'ask for the data as CSV or Excel; or leave this page out with `pages` in das.spec_ref';
const LIST_MARK = /^(\w{1,2}[.)]|[^\p{L}\p{N}#%])$/u;

/** The tables of a PDF. Blocks with the same header are one table, and so are those that go on without one. */
export async function findTables(file: DataFile): Promise<PdfTable[]> {
  const blocks: Block[] = [];
  for await (const page of readPages(file)) {
    const own = blocksOf(linesOf(page).filter((line) => !isDashes(line)));
    const isScan =
      page.words.length === 0 ? page.pictured > 0 : page.pictured > 0.5 && own.length === 0 && blocks.length > 0;
    if (isScan) {
      const message = `page ${page.number} is a scan: it holds a picture, and no printed text to read a table from`;
      throw failure('unreadable', message, { place: file.name, help: EXPORT });
    }
    blocks.push(...own);
  }

  const tables = new Map<string, Stretch[]>();
  let last: Stretch | undefined;
  for (const block of withoutRunningHeads(blocks)) {
    const key = headerKey(block.header);
    const lines = [...block.header, ...block.body];
    if (last && !tables.has(key) && goesOn(last, block)) {
      const isSamePage = lines[0]?.page === last.body.at(-1)?.page;
      last.body.push(...(isSamePage ? block.before : []), ...lines);
    } else if (tables.has(key) || isTable(block)) {
      last = { header: block.header, body: block.body };
      tables.set(key, [...(tables.get(key) ?? []), last]);
    }
  }

  const doubt: Doubt = (line, cause) => {
    // Its text may be of a column that must not show.
    const message = `the table cannot be read for sure: in the line ${whereOn(line, blocks)}, ${cause}`;
    throw failure('unreadable', message, { place: `${file.name}[page ${line.page}]`, help: EXPORT });
  };
  return [...tables.values()].map((stretches) => ({
    firstPage: stretches[0]?.header[0]?.page ?? 1,
    headings: () =>
      stretches
        .slice(0, 1)
        .flatMap(({ header, body }) => columnsOf(header, body, () => undefined).map(({ name }) => name)),
    read() {
      let names: string[] | undefined;
      const rows = stretches.flatMap(({ header, body }) => {
        const columns = columnsOf(header, body, doubt);
        const own = columns.map(({ name }) => name);
        names ??= own;
        if (header[0] && own.map(foldHeader).join() !== names.map(foldHeader).join())
          doubt(header[0], 'the header comes again over other columns');
        return rowsOf(body, columns, doubt);
      });
      return { names: names ?? [], rows };
    },
  }));
}

const isDashes = (line: Line) => /^[-=_+| ]{8,}$/.test(textOf(line)) && /[-=_]{3}/.test(textOf(line));

/** Lines wrap in other places where columns have other widths. */
function headerKey(header: Line[]): string {
  return header
    .flatMap((line) => textOf(line).toLowerCase().split(' '))
    .sort()
    .join(' ');
}

function whereOn({ page, y }: Line, blocks: Block[]): string {
  const lines = blocks.flatMap(({ before, header, body }) => [...before, ...header, ...body]);
  return `numbered ${lines.filter((line) => line.page === page && line.y <= y).length} from the top`;
}

/** A few lines with no header that stand at the same height on several pages, with the same words. */
function withoutRunningHeads(blocks: Block[]): Block[] {
  const keyOf = ({ header, body }: Block) =>
    header.length === 0 && body.length <= 3 ? body.map((line) => `${Math.round(line.y)} ${textOf(line)}`).join() : '';
  const times = new Map<string, number>();
  for (const block of blocks) times.set(keyOf(block), (times.get(keyOf(block)) ?? 0) + 1);
  return blocks.filter((block) => keyOf(block) === '' || times.get(keyOf(block)) === 1);
}

function isTable({ header, body }: Block): boolean {
  if (!header.some(({ phrases }) => phrases.length > 1)) return false;
  if (body.some(isData) || header.some(({ walls }) => walls.length > 0)) return true;
  // With neither values nor rules, it may be a list, or prose in columns.
  const phrases = [...header, ...body].flatMap((line) => line.phrases);
  const isProse = phrases.filter(({ text }) => text.split(' ').length > 5).length * 2 > phrases.length;
  const isList = body.every(({ phrases: [first, second] }) => !second || LIST_MARK.test(first?.text ?? ''));
  return body.length > 1 && !isProse && !isList;
}

/** Whether a block is more rows of the table before it. */
function goesOn(table: Stretch, { header, body }: Block): boolean {
  const lines = [...header, ...body];
  const rows = table.body.length ? table.body.slice(-50) : table.header;
  const width = Math.max(...[...table.header, ...rows].map(({ phrases }) => phrases.length));
  const cells = [...table.header, ...rows].flatMap(({ phrases }) => phrases);
  const fits = ({ phrases }: Line) =>
    phrases.every((phrase) =>
      cells.some((cell) => overlaps(cell, phrase) && isAligned(cell, phrase) && cell.font === phrase.font),
    );
  if (header.length > 0) return !body.some(isData) && lines.every(fits) && !isSetOff(header, body);
  return lines.some((line) => line.phrases.length * 2 > width && (isData(line) || fits(line))) || lines.every(fits);
}

function isSetOff(header: Line[], body: Line[]): boolean {
  return body.length > 0 && header[0]?.phrases[0]?.font !== body[0]?.phrases[0]?.font;
}
