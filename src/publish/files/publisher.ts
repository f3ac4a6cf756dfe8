import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { parseType } from '../../model/column-type.ts';
import { folderName } from '../../model/folder-name.ts';
import { failure, stopIfAborted } from '../../model/problem.ts';
import type { Publication } from '../../model/publication.ts';
import type { Outgoing, PublishContext, Publisher, Slot } from '../../model/publisher.ts';
import { reshapedRows, reshaping, shapeOf } from '../reshape.ts';
import { TEXT } from '../values.ts';
import { FORMATS, type Format } from './formats.ts';
import { inOrder, openFile, type PublishedFile, placeOf } from './published-file.ts';

const formatOf = ({ type }: Publication) => FORMATS[type] as Format;

/** A file for each table: the one that `to` names, or one in that folder. */
export const adapter: Publisher = {
  carry: (value, type, publication) => formatOf(publication).carry(value, type, publication),
  async open(context) {
    const { to, type, tables } = context.publication;
    const [folder, only] = to.toLowerCase().endsWith(`.${type}`) ? placeOf(to) : [to];
    if (only && (tables.length > 1 || tables[0]?.table.includes('*')))
      throw failure('badSetting', `a ${type} file holds one table`, { help: `give a folder, with format: ${type}` });
    const store = await context.openStore(folder);
    let steps: (() => Promise<void>)[] = [];
    return {
      close: () => store.close(),
      async transaction(work) {
        steps = [];
        await inOrder(context, work);
        stopIfAborted(context.signal);
        for (const step of steps) await step();
      },
      async slot(table) {
        const key =
          only ?? `${[...(table.schema ? [table.schema] : []), table.name].map(folderName).join('/')}.${type}`;
        const file = await openFile(context, store, key, table.source);
        if (file.copy && !file.shape && table.mode === 'append')
          throw failure('foreignTarget', `das appends only to a file as it wrote it, and ${store.place(key)} is not`, {
            help: 'restore the file, or move it away',
          });
        return openSlot(context, file, table, steps);
      },
    };
  },
};

function openSlot(
  { publication, engine, scratch }: PublishContext,
  file: PublishedFile,
  table: Outgoing,
  steps: (() => Promise<void>)[],
): Slot {
  const format = formatOf(publication);
  const { copy, shape } = file;
  let rows: string | undefined;
  if (copy && shape && !reshaping(shape, table).startsAnew) {
    const stored = Object.entries(shape).map(([name, type]) => ({ name, type: parseType(type) ?? TEXT }));
    rows = reshapedRows(format.read(copy, stored), shape, table);
  }
  return {
    // The columns, or the order of the rows, may have changed while no row did.
    alwaysWrites: table.mode !== 'append' || JSON.stringify(shape) !== JSON.stringify(shapeOf(table)),
    read: async () => rows,
    async write({ whole }) {
      const draft = join(scratch, randomUUID());
      await format.write(engine, draft, table.columns, whole);
      rows = format.read(draft, table.columns);
      steps.push(() => file.replace(draft, shapeOf(table)));
    },
  };
}
