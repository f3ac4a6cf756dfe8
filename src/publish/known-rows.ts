import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '../model/fingerprint.ts';
import { CACHE_FOLDER } from '../model/publication.ts';
import type { Outgoing, PublishContext } from '../model/publisher.ts';
import { exactPath, literal } from '../model/sql.ts';

/**
 * The keys and digests of what a target holds, which saves reading it back. A file is named by the mark of its rows, so
 * it is only ever used for a target whose receipt has that mark. Without it das is slower, and just as right.
 */
export function knownRows({ root, publication, engine }: PublishContext, { schema, name }: Outgoing) {
  const folder = join(root, CACHE_FOLDER, 'publish', fingerprint([publication.address, schema, name]).slice(0, 16));
  const pathOf = (mark: string) => join(folder, `${mark}.parquet`);
  return {
    find: (mark: string) =>
      existsSync(pathOf(mark)) ? `read_parquet(${exactPath(pathOf(mark))}, hive_partitioning = false)` : undefined,
    /** A workspace may be read-only, and then there is no cache. */
    async keep(mark: string, relation: string): Promise<void> {
      try {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeFileSync(join(root, CACHE_FOLDER, '.gitignore'), '*\n');
        const options = 'FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, USE_TMP_FILE false';
        await engine.run(`COPY (FROM ${relation}) TO ${literal(pathOf('draft'))} (${options})`);
        renameSync(pathOf('draft'), pathOf(mark));
        for (const file of readdirSync(folder)) if (!file.startsWith(mark)) rmSync(join(folder, file));
      } catch {
        return;
      }
    },
  };
}
