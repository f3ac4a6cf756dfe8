import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exactPath, literal } from '../../../model/sql.ts';
import { type Action, parseAction, type Snapshot } from './actions.ts';
import { logFolder, numbered, pointerKey, type Site } from './site.ts';

const RETENTION_MS = 7 * 86_400_000;
const TEXTS = 'MAP(VARCHAR, VARCHAR)';
const COLUMNS = Object.entries({
  txn: 'STRUCT(appId VARCHAR, version BIGINT, lastUpdated BIGINT)',
  add: `STRUCT(path VARCHAR, partitionValues ${TEXTS}, size BIGINT, modificationTime BIGINT, dataChange BOOLEAN, stats VARCHAR, tags ${TEXTS})`,
  remove: `STRUCT(path VARCHAR, deletionTimestamp BIGINT, dataChange BOOLEAN, extendedFileMetadata BOOLEAN, partitionValues ${TEXTS}, size BIGINT)`,
  metaData: `STRUCT(id VARCHAR, name VARCHAR, description VARCHAR, format STRUCT(provider VARCHAR, options ${TEXTS}),
    schemaString VARCHAR, partitionColumns VARCHAR[], createdTime BIGINT, configuration ${TEXTS})`,
  protocol:
    'STRUCT(minReaderVersion INTEGER, minWriterVersion INTEGER, readerFeatures VARCHAR[], writerFeatures VARCHAR[])',
});

/** Structs are cast by name, which leaves out what other writers add. */
export function readCheckpoint({ store, engine }: Site, keys: string[]): Promise<Action[]> {
  const known = `STRUCT(${COLUMNS.map(([name, type]) => `"${name}" ${type}`)})`;
  return store.withFiles(keys, async (paths) => {
    const lines = await engine.rows<{ line: string }>(`
      SELECT to_json(action::${known})::VARCHAR AS line
      FROM read_parquet([${paths.map(exactPath)}], union_by_name = true, hive_partitioning = false) AS action`);
    return lines.map(({ line }) => parseAction(line));
  });
}

/** A classic checkpoint. It takes the place of any that the version has. */
export async function writeCheckpoint(site: Site, snapshot: Snapshot): Promise<void> {
  const { store, engine, scratch } = site;
  const { version, protocol, metaData, transactions, files, tombstones } = snapshot;
  // A table that sets its own retention leaves the expiry to the engines that vacuum it.
  const expiry = metaData.configuration['delta.deletedFileRetentionDuration'] ? 0 : Date.now() - RETENTION_MS;
  const actions: Action[] = [
    { protocol },
    { metaData },
    ...[...transactions.values()].map((txn) => ({ txn })),
    ...[...files.values()].map((add) => ({ add: { ...add, dataChange: false } })),
    ...[...tombstones.values()]
      .filter(({ deletionTimestamp }) => (deletionTimestamp ?? 0) >= expiry)
      .map((remove) => ({ remove: { ...remove, dataChange: false } })),
  ];
  const [lines, file] = [join(scratch, randomUUID()), join(scratch, randomUUID())];
  writeFileSync(lines, actions.map((action) => JSON.stringify(action)).join('\n'));
  await engine.run(`
    COPY (FROM read_json(${exactPath(lines)}, format = 'newline_delimited', hive_partitioning = false,
      columns = {${COLUMNS.map(([name, type]) => `"${name}": ${literal(type)}`)}}))
    TO ${literal(file)} (FORMAT parquet)`);
  await store.replace(`${logFolder(site)}/${numbered(version)}.checkpoint.parquet`, { file });
  await store.replace(pointerKey(site), JSON.stringify({ version, size: actions.length }));
  for (const path of [lines, file]) rmSync(path);
  snapshot.checkpoint = version;
}
