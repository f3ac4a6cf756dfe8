import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { failure, isFailure, messageOf } from '../../model/problem.ts';
import type { Destination, PublishContext, Publisher } from '../../model/publisher.ts';
import { identifier, literal } from '../../model/sql.ts';
import { targetFailure } from '../../targets/duckdb/database.ts';
import { removeHalfMade } from '../../targets/duckdb/leftovers.ts';
import { WRITING } from '../../targets/duckdb/target.ts';
import { openSlot } from './slot.ts';

const CATALOG = '#published';

export const adapter: Publisher = { carry: (value, type) => ({ value, type, refusals: [] }), open };

async function open(context: PublishContext): Promise<Destination> {
  const { engine, publication, dryRun } = context;
  const { to } = publication;
  // The engine calls every failure the warehouse's.
  const rethrow = (error: unknown) => {
    if (!isFailure(error, 'targetFailed', 'busy') || !error.cause) throw error;
    const known = targetFailure(error.cause, publication.address);
    throw isFailure(known, 'busy')
      ? known
      : failure('publishFailed', messageOf(error.cause).split('\n')[0] ?? '', {}, error);
  };
  const catalog = /^md:/i.test(to)
    ? await attachMotherDuck(context).catch(rethrow)
    : await attachFile(context).catch(rethrow);
  return {
    transaction: (work) => engine.transaction(work, dryRun ? 'discard' : 'commit').catch(rethrow),
    slot: (table) => openSlot(context, catalog, table),
    // After an interrupt the engine runs nothing more, and the file is let go with the warehouse.
    close: async () => void (await engine.run(`DETACH ${identifier(catalog)}`).catch(() => undefined)),
  };
}

async function attachFile({ engine, publication: { to }, dryRun }: PublishContext): Promise<string> {
  const file = statSync(to, { throwIfNoEntry: false });
  const open = await engine.rows<{ path: string }>('SELECT path FROM duckdb_databases() WHERE path IS NOT NULL');
  const isSame = ({ path }: { path: string }) => {
    const other = statSync(path.replace(/^ducklake:/, ''), { throwIfNoEntry: false });
    return file && other?.ino === file.ino && other.dev === file.dev;
  };
  if (open.some(isSame))
    throw failure('badSetting', "this is the workspace's own warehouse", { help: 'publish to another file' });
  if (!dryRun) {
    mkdirSync(dirname(to), { recursive: true });
    removeHalfMade(to);
  }
  const version = existsSync(to) ? '' : `, STORAGE_VERSION ${literal(WRITING.storage_compatibility_version)}`;
  await engine.run(
    `ATTACH ${literal(dryRun && !file ? ':memory:' : to)} AS ${identifier(CATALOG)} (TYPE duckdb${version})`,
  );
  return CATALOG;
}

/** MotherDuck's databases take no other name. das downloads no extension, so it must be installed. */
async function attachMotherDuck({ engine, publication: { to } }: PublishContext): Promise<string> {
  const [, database] = /^md:([^?]+)/i.exec(to) ?? [];
  if (!database) throw failure('badSetting', 'the URL names no database', { help: 'write it like md:reporting' });
  await engine.run('LOAD motherduck').catch(async (error) => {
    if (!isFailure(error, 'targetFailed')) throw error;
    const [found] = await engine.rows('SELECT version() AS version');
    const help = `run INSTALL motherduck in DuckDB ${found?.version}, as the user that runs das`;
    throw failure('unsupported', "MotherDuck's extension cannot be loaded", { help }, error);
  });
  await engine.run(`ATTACH ${literal(to)}`);
  return database;
}
