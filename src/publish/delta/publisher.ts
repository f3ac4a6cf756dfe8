import { typeName } from '../../model/column-type.ts';
import { folderName } from '../../model/folder-name.ts';
import { stopIfAborted } from '../../model/problem.ts';
import type { Outgoing, PublishContext, Publisher, Slot } from '../../model/publisher.ts';
import { readRows } from '../../targets/delta/format/data-files.ts';
import { LocalFiles } from '../../targets/delta/local-files.ts';
import { DeltaTable } from '../../targets/delta/table.ts';
import { notOurs, ownerText, requireOurs } from '../refusals.ts';
import { isReshaped, reshapedRows, reshaping } from '../reshape.ts';
import { columnList, inParquet, sameKey } from '../values.ts';

/** The table's property that says whose it is. It commits with the rows. */
const OWNER = 'das.published';

export const adapter: Publisher = {
  carry: inParquet,
  async open(context) {
    const { engine, scratch, publication, dryRun, signal } = context;
    const store = await context.openStore(publication.to);
    const files = new LocalFiles(engine, store);
    let opened: DeltaTable[] = [];
    return {
      async transaction(work) {
        opened = [];
        await work();
        stopIfAborted(signal);
        for (const delta of opened) if (delta.isChanged && !dryRun) await delta.commit();
      },
      async slot(table) {
        const folder = [...(table.schema ? [table.schema] : []), table.name].map(folderName).join('/');
        const delta = await DeltaTable.open({ store, folder, engine, scratch });
        if (delta.property('das.format') && !delta.property(OWNER))
          throw notOurs(store.place(folder), "it is a warehouse's own table");
        if (await delta.isOccupied()) throw notOurs(store.place(folder), 'it holds other files');
        if (delta.draft) requireOurs(store.place(folder), delta.property(OWNER), table.source, publication.adopt);
        opened.push(delta);
        return openSlot(context, files, delta, table);
      },
      close: () => files.release().finally(() => store.close()),
    };
  },
};

async function openSlot(
  { engine }: PublishContext,
  files: LocalFiles,
  delta: DeltaTable,
  table: Outgoing,
): Promise<Slot> {
  const { columns, key } = table;
  const rowsOf = async (some?: Parameters<LocalFiles['of']>[1]) =>
    `(${readRows(delta.columns, await files.of(delta, some), true)})`;
  const define = () =>
    delta.define(
      columns.map(({ name, type }) => ({ name, type: typeName(type) })),
      { [OWNER]: ownerText(table.source) },
    );
  if (delta.draft) {
    const before = Object.fromEntries(
      delta.columns.flatMap(({ name, type, isForeign }) => (isForeign ? [] : [[name, type]])),
    );
    const change = reshaping(before, table);
    if (isReshaped(change) || delta.property(OWNER) !== ownerText(table.source)) {
      const old = reshapedRows(await rowsOf(), before, table);
      define();
      if (!change.startsAnew) await delta.append(`FROM ${old}`);
    }
  }
  return {
    read: async () => delta.draft && `(SELECT ${columnList(columns)} FROM ${await rowsOf()})`,
    async write({ clear, whole, rows, gone, counts }) {
      if (clear) define();
      else if (counts.changed + counts.deleted > 0) {
        const keys = columnList(key.map((name) => ({ name })));
        await engine.run(`CREATE OR REPLACE TEMP TABLE "#outdated" AS
          SELECT ${keys} FROM ${gone} UNION ALL SELECT ${keys} FROM ${rows} WHERE NOT "#new"`);
        // Only the files that hold such a key are written again.
        for (const file of delta.draft?.files ?? []) {
          const joined = async (kind: string) =>
            `FROM ${await rowsOf([file])} AS t ${kind} JOIN "#outdated" AS o ON ${sameKey(key, 't', 'o')}`;
          if ((await engine.rows(`SELECT 1 ${await joined('SEMI')} LIMIT 1`)).length > 0)
            await delta.rewrite(file, await joined('ANTI'));
        }
      }
      await delta.append(`SELECT ${columnList(columns)} FROM ${clear ? whole : rows}`);
    },
  };
}
