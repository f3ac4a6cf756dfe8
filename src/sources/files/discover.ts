import { join, posix } from 'node:path';
import type { Discovered, DiscoverOptions, SourceContext } from '../../model/source.ts';
import { type Folder, guarded, requireFolder, signature } from './folder.ts';
import { formatOf, withoutExtension } from './formats.ts';
import { locate } from './locate.ts';
import { pinsFor } from './pins.ts';

export async function discoverFiles({ settings, signal }: SourceContext, folder: Folder, options: DiscoverOptions) {
  requireFolder(folder.path);
  const found: Discovered[] = [];
  for (const name of folder.files()) {
    const path = join(folder.path, name);
    const file = { path, name, size: signature(path).size, pins: pinsFor(name, settings), signal };
    const stem = withoutExtension(name);
    const isReadBy: Discovered['isReadBy'] = (contract) => locate(folder, contract).names.includes(name);
    try {
      const tables = await (await formatOf(name)).tables(file, options);
      for (const table of tables) {
        const resource = tables.length > 1 ? `${stem}_${table.name}` : stem;
        const describe = async () => {
          const facts = await table.describe(posix.basename(resource));
          return { bytes: file.size, ...facts, specRef: { path: name, ...table.pins, ...facts.specRef } };
        };
        found.push({ name: resource, file: name, isReadBy, describe: () => guarded(describe) });
      }
    } catch (error) {
      found.push({ name: stem, file: name, isReadBy, describe: () => guarded(() => Promise.reject(error)) });
    }
  }
  return found;
}
