import { join } from 'node:path';
import { grouped } from '../../model/names.ts';
import { failure, stopIfAborted } from '../../model/problem.ts';
import type { Outgoing, Publisher } from '../../model/publisher.ts';
import { cannotHold } from '../refusals.ts';
import { carry } from './cells.ts';
import { inOrder, openFile, placeOf } from './published-file.ts';
import { loadWriter, readSheet, type Sheet, writeWorkbook } from './sheets.ts';

/** Below the header. */
const MOST_ROWS = 1_048_575;
const MOST_COLUMNS = 16_384;
/** The sheets may change, so a workbook's receipt names no table. */
const SOURCE = 'its entry in das.yaml';

/** A sheet for each table. The workbook is written anew each time. */
export const adapter: Publisher = {
  isOneFile: true,
  carry,
  async open(context) {
    await loadWriter();
    const [folder, name] = placeOf(context.publication.to);
    const store = await context.openStore(folder);
    const draft = join(context.scratch, 'draft.xlsx');
    let sheets: Sheet[] = [];
    return {
      close: () => store.close(),
      async transaction(work) {
        sheets = [];
        const file = await openFile(context, store, name, SOURCE);
        await inOrder(context, work);
        stopIfAborted(context.signal);
        if (!context.dryRun) await file.replace(draft, {});
      },
      async slot(table) {
        requireSheet(table);
        let count: number | undefined;
        return {
          mostRows: MOST_ROWS,
          read: async () => (count === undefined ? undefined : readSheet(context, draft, table, count)),
          async write({ whole, counts }) {
            sheets.push({ table, rows: whole });
            count = counts.new;
          },
        };
      },
      settle: () => writeWorkbook(context, draft, sheets),
    };
  },
};

function requireSheet({ name, mode, columns, schema }: Outgoing): void {
  if (mode === 'append')
    throw failure('badSetting', 'a workbook is written whole', {
      help: 'use mode: replace, or append to another format',
    });
  if (schema) throw cannotHold('a workbook has no schemas', 'remove schema');
  if (name.length > 31 || /[[\]:*?/\\\p{Cc}]|^'|'$|^history$/iu.test(name))
    throw cannotHold(
      `Excel allows no sheet called ${name}`,
      'set a name of at most 31 characters, with none of []:*?/\\',
    );
  if (columns.length > MOST_COLUMNS)
    throw cannotHold(`a sheet has room for ${grouped(MOST_COLUMNS)} columns`, 'choose fewer in a model');
}
