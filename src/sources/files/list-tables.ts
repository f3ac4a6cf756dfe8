import { join, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Contract } from '../../model/contract.ts';
import { isFailure } from '../../model/problem.ts';
import type { DiscoverOptions, ResourceFacts, SourceContext } from '../../model/source.ts';
import type { SpecRef } from '../../model/spec-ref.ts';
import { type Folder, guarded, signature } from './folder.ts';
import type { DataFile, FileTable } from './format.ts';
import { formatOf, withoutExtension } from './formats.ts';
import { locate } from './locate.ts';
import { pinsFor } from './pins.ts';

/** What one contract would read of one file. A file that cannot be opened has one, whose `describe` says why. */
export interface ListedTable {
  file: DataFile;
  /** Given where the file has others. */
  name?: string;
  readers: Contract[];
  describe(): Promise<ResourceFacts>;
}

export async function listTables(context: SourceContext, folder: Folder, options: DiscoverOptions) {
  const { settings, signal } = context;
  const contracts = context
    .contracts()
    .map((contract) => ({ contract, names: new Set(locate(folder, contract).names) }));
  const listed: ListedTable[] = [];
  for (const name of folder.files()) {
    const path = join(folder.path, name);
    const file = { path, name, size: signature(path).size, pins: pinsFor(name, settings), signal };
    const ofFile = contracts.filter(({ names }) => names.has(name)).map(({ contract }) => contract);
    const tables = await tablesOf(file, options);
    for (const table of tables) {
      const own = tables.length > 1 ? table.name : undefined;
      const hasPins = (specRef: SpecRef) =>
        Object.entries(table.pins).every(([pin, value]) => isDeepStrictEqual(specRef[pin as keyof SpecRef], value));
      const isReadBy = tables.length === 1 && !options.xpath ? () => true : (table.isReadBy ?? hasPins);
      let facts: Promise<ResourceFacts> | undefined;
      const describe = async () => {
        const found = await table.describe(tableName(posix.basename(withoutExtension(name)), own));
        return { bytes: file.size, ...found, specRef: { path: name, ...table.pins, ...found.specRef } };
      };
      const readers = ofFile.filter(({ specRef }) => isReadBy(specRef));
      listed.push({ file, name: own, readers, describe: () => (facts ??= guarded(describe)) });
    }
  }
  return listed;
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
