import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Contract } from '../../model/contract.ts';
import { failure, isFailure } from '../../model/problem.ts';
import type { DiscoverOptions, ResourceFacts, SourceContext } from '../../model/source.ts';
import type { SpecRef } from '../../model/spec-ref.ts';
import { type Folder, guarded, holdsNothing, mayHoldNothing } from './folder.ts';
import type { DataFile, FileTable } from './format.ts';
import { CSV, formatOf, kindOf, withoutExtension } from './formats.ts';
import { locate } from './locate.ts';
import { pinsFor } from './pins.ts';
import { familyOf } from './series/series-name.ts';

/** What one contract would read of one file. A file that cannot be opened has one, whose `describe` says why. */
export interface ListedTable {
  file: DataFile;
  /** Given where it, or a file of its family, has several. */
  name?: string;
  /** It holds nothing at all, not even a header. */
  isEmpty: boolean;
  readers: Contract[];
  /** With a contract, as that one's pins have it read. */
  describe(as?: Contract): Promise<ResourceFacts>;
}

export async function listTables(context: SourceContext, folder: Folder, options: DiscoverOptions) {
  const { settings, signal } = context;
  const contracts = context
    .contracts()
    .map((contract) => ({ contract, names: new Set(locate(folder, contract).names) }));
  const listed: ListedTable[] = [];
  const withSeveral = new Set<string>();
  const names = folder.files();
  // One is always fetched, to show that the login may read as well as list.
  const [smallest] = names.toSorted((a, b) => folder.signature(a).size - folder.signature(b).size);
  for (const name of names) {
    const path = folder.pathOf(name);
    const file = { path, name, size: folder.signature(name).size, pins: pinsFor(name, settings), signal };
    const ofFile = contracts.filter(({ names }) => names.has(name)).map(({ contract }) => contract);
    const withFile = <Result>(work: () => Promise<Result>) => folder.withFiles([name], work);
    const look = async () => [holdsNothing(path, file.size), await tablesOf(file, options)] as const;
    const isNameEnough = (kindOf(name) ?? CSV).isOneTable && !mayHoldNothing(file.size) && name !== smallest;
    const [isEmpty, tables] = await (isNameEnough ? look() : withFile(look));
    if (tables.length > 1) withSeveral.add(familyOf(name) + kindOf(name)?.name);
    for (const table of tables) {
      const own = tables.length > 1 ? table.name : undefined;
      const isReadBy =
        tables.length === 1 && !options.xpath ? () => true : (specRef: SpecRef) => isNamedBy(specRef, table);
      let facts: Promise<ResourceFacts> | undefined;
      const describe = async (pins?: SpecRef) => {
        const read = pins ? await pinnedTable({ ...file, pins: pinsFor(name, settings, pins) }, table) : table;
        const found = await read.describe(tableName(posix.basename(withoutExtension(name)), own));
        return { bytes: file.size, ...found, specRef: { ...pins, path: name, ...read.pins, ...found.specRef } };
      };
      const readers = ofFile.filter(({ specRef }) => isReadBy(specRef));
      listed.push({
        file,
        name: table.name,
        isEmpty,
        readers,
        describe: (as) =>
          as ? guarded(() => withFile(() => describe(as.specRef))) : (facts ??= guarded(() => withFile(describe))),
      });
    }
  }
  return listed.map((table) =>
    withSeveral.has(familyOf(table.file.name) + kindOf(table.file.name)?.name) ? table : { ...table, name: undefined },
  );
}

function isNamedBy(specRef: SpecRef, { isReadBy, pins }: FileTable): boolean {
  const isSame = ([pin, value]: [string, unknown]) => isDeepStrictEqual(specRef[pin as keyof SpecRef], value);
  return isReadBy?.(specRef) ?? Object.entries(pins).every(isSame);
}

/** A listed table, found again under a contract's pins. */
async function pinnedTable(file: DataFile, listed: FileTable): Promise<FileTable> {
  const tables = await tablesOf(file, { xpath: file.pins.xpath });
  const isUnopposed = ({ pins }: FileTable) => !(pins.json_path && file.pins.json_path);
  const named = tables.filter((table) => isNamedBy(file.pins, table) || (tables.length === 1 && isUnopposed(table)));
  const table = named.find(({ name }) => name === listed.name) ?? named[0];
  if (table) return table;
  throw failure('unsupported', 'das.spec_ref names a part of the file that bootstrap does not find', {
    place: file.name,
  });
}

export function tableName(stem: string, own: string | undefined): string {
  return own === undefined ? stem : `${stem}_${own}`;
}

async function tablesOf(file: DataFile, options: DiscoverOptions): Promise<FileTable[]> {
  try {
    return await (await formatOf(file.name)).tables(file, options);
  } catch (error) {
    if (isFailure(error, 'interrupted')) throw error;
    return [{ pins: {}, isReadBy: () => true, describe: () => Promise.reject(error) }];
  }
}
