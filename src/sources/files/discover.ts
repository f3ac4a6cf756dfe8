import { basename } from 'node:path';
import { choiceMatcher } from '../../model/choice.ts';
import type { Contract } from '../../model/contract.ts';
import { naturalOrder } from '../../model/names.ts';
import type { Discovered, DiscoverOptions, FieldFacts, SourceContext } from '../../model/source.ts';
import { type Folder, guarded } from './folder.ts';
import { extensionOf, UNSUPPORTED, withoutExtension } from './formats.ts';
import { type ListedTable, listTables, tableName } from './list-tables.ts';
import { describeSeries, type Member } from './series/describe-series.ts';
import { byName, byShape, type Group, groupBy } from './series/group-tables.ts';
import { nameSeries } from './series/series-name.ts';

const PROSE = 'it has no columns; a contract or an endpoint that names it reads it';

type Resource = Discovered & { file: string };

/** One resource for each table, or for each series of them, such as a file a month. */
export async function discoverFiles(context: SourceContext, folder: Folder, options: DiscoverOptions) {
  folder.require();
  const [included, excluded] = [choiceMatcher(options.include), choiceMatcher(options.exclude)];
  const strangers = folder.strangers();
  for (const name of strangers.filter((name) => UNSUPPORTED.extension.test(name)))
    options.onSkipped?.(name, `this kind of file cannot be read; ${UNSUPPORTED.help}`);
  const tables = await listTables(context, folder, options);
  const allFiles = [...new Set(tables.map(({ file }) => file.name)), ...strangers];

  /** `spared` are files that the glob may match although they are not of the group. */
  const resourceOf = (group: Group, spared: ListedTable[] = []): Resource => {
    const [first, second] = group;
    const known = {
      file: first.file.name,
      isReadBy: ({ id }: { id: string }) => first.readers.some((reader) => reader.id === id),
    };
    if (!second)
      return {
        ...known,
        name: tableName(withoutExtension(known.file), first.name),
        describe: ({ as } = {}) => first.describe(as),
      };
    const files = group.map(({ file }) => file.name);
    const taken = new Set([...files, ...spared.map(({ file }) => file.name)]);
    const series = nameSeries(
      files,
      allFiles.filter((name) => !taken.has(name)),
    );
    const describe = async (as?: Contract) => {
      const members: Member[] = [];
      for (const { file, describe } of group) members.push({ file, facts: await describe(as) });
      return describeSeries(members as [Member], series);
    };
    return {
      ...known,
      name: tableName(series.stem || basename(folder.place), first.name),
      describe: ({ as } = {}) => guarded(() => folder.withFiles(files, () => describe(as))),
    };
  };

  const resources: Resource[] = [];
  for (const family of byName(tables)) {
    const { name: familyName } = resourceOf(family);
    const isChosen = (table: ListedTable) => {
      const spellings = [resourceOf([table]), { name: familyName }];
      return (!included || spellings.some(included)) && !(excluded && spellings.some(excluded));
    };
    const read = family.filter(({ readers, isEmpty }) => readers.length > 0 && (!isEmpty || family.length === 1));
    const unread = family.filter(({ readers }) => readers.length === 0);
    const chosen = unread.filter(isChosen);
    const { groups, loners } = chosen.length > 1 ? await byShape(chosen) : { groups: [], loners: chosen };
    resources.push(
      ...groupBy(read, ({ readers }) => [readers[0]?.id]).map((group) => resourceOf(group)),
      ...groups.map((group) => resourceOf(group, loners)),
      ...unread.filter((table) => !isChosen(table)).map((table) => resourceOf([table])),
    );
    for (const table of loners) {
      if (table.isEmpty && groups.length > 0) options.onSkipped?.(table.file.name, 'it is empty');
      else if (!folder.isExplicit && (await isProse(table))) options.onSkipped?.(table.file.name, PROSE);
      else resources.push(resourceOf([table]));
    }
  }
  return toldApart(resources.sort((a, b) => naturalOrder(a.file, b.file)));
}

/** Exports are named `.txt`, but so are people's notes. */
async function isProse({ file, describe }: ListedTable): Promise<boolean> {
  if (!/\.txt$/i.test(file.name)) return false;
  const facts = await describe().catch(() => undefined);
  const isWordy = ({ name, type }: FieldFacts) => type.kind === 'text' && /\S \S.*[.!?:]$/.test(name);
  return facts !== undefined && (facts.fields.length === 1 || facts.fields.some(isWordy));
}

/** `stock.csv` and `stock.xlsx` become `stock_csv` and `stock_xlsx`. */
function toldApart(resources: Resource[]): Resource[] {
  const extensions = new Map<string, Set<string>>();
  for (const resource of resources) {
    const name = resource.name.toLowerCase();
    extensions.set(name, (extensions.get(name) ?? new Set<string>()).add(extensionOf(resource.file)));
  }
  return resources.map((resource) =>
    extensions.get(resource.name.toLowerCase())?.size === 1
      ? resource
      : { ...resource, name: resource.name + extensionOf(resource.file).replaceAll('.', '_') },
  );
}
