import { foldHeader } from '../../../model/fields.ts';
import { failure } from '../../../model/problem.ts';
import type { DataFile } from '../format.ts';
import { type Block, blocksOf } from './blocks.ts';
import { columnsOf, type Doubt } from './columns.ts';
import { linesOf } from './lines.ts';
import { type Line, textOf } from './page.ts';
import { readPages } from './read-pages.ts';
import { type PdfRow, rowsOf } from './rows.ts';
import { joinBlocks, shapeOf } from './stretches.ts';
import { wholeRows } from './whole-rows.ts';

export interface PdfTable {
  firstPage: number;
  /** Refuses a table that could be read in more than one way. */
  read(): { names: string[]; rows: PdfRow[] };
  /** The names of its columns, as far as they can be told. */
  headings(): string[];
}

const EXPORT = 'ask for the data as CSV or Excel; or leave this page out with `pages` in das.spec_ref';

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

  const { tables, strays } = joinBlocks(blocks);
  const doubt: Doubt = (line, cause) => {
    // The line's text is not shown, as it may hold a field that must stay hidden.
    const message = `the table cannot be read for sure: in the line ${whereOn(line, blocks)}, ${cause}`;
    throw failure('unreadable', message, { place: `${file.name}[page ${line.page}]`, help: EXPORT });
  };
  return tables.map((stretches) => ({
    firstPage: stretches[0]?.header[0]?.page ?? 1,
    headings: () =>
      stretches
        .slice(0, 1)
        .flatMap(({ header, body }) => columnsOf(header, body, () => undefined).map(({ name }) => name)),
    read() {
      const stray = stretches[0] && strays.find(shapeOf(stretches[0]).isRow);
      if (stray) doubt(stray, 'what looks like a row stands under no header');
      let names: string[] | undefined;
      const rows = stretches.flatMap(({ header, body }) => {
        const columns = columnsOf(header, body, doubt);
        const own = columns.map(({ name }) => name);
        names ??= own;
        if (header[0] && own.map(foldHeader).join() !== names.map(foldHeader).join())
          doubt(header[0], 'the header comes again over other columns');
        return rowsOf(body, columns, doubt);
      });
      return { names: names ?? [], rows: wholeRows(rows, doubt) };
    },
  }));
}

const isDashes = (line: Line) => /^[-=_+| ]{8,}$/.test(textOf(line)) && /[-=_]{3}/.test(textOf(line));

function whereOn({ page, y }: Line, blocks: Block[]): string {
  const lines = blocks.flatMap(({ before, header, body }) => [...before, ...header, ...body]);
  return `numbered ${lines.filter((line) => line.page === page && line.y <= y).length} from the top`;
}
