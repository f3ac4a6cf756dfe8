import { bucketType, type StoreCredentials } from '../model/store.ts';
import type { YamlFile } from './yaml-file.ts';

export interface WrittenTarget {
  destination?: Target['destination'];
  bucket_url?: string;
  extension?: string;
  credentials?: StoreCredentials | null;
}

export interface Target {
  destination: 'duckdb' | 'delta' | 'ducklake';
  /** DuckDB's file, Delta's folder or bucket, or DuckLake's catalog. */
  database: string;
  lake?: { credentials?: StoreCredentials; dataPath?: string; extension?: string };
}

const isPostgres = (url: string) => /^postgres(ql)?:\/\//i.test(url);

/** `localPath` resolves a path, and reports a URL as the setting at `path`. */
export function readTarget(
  file: YamlFile,
  { destination = 'duckdb', bucket_url: url, extension, credentials }: WrittenTarget,
  localPath: (location: string, ...path: string[]) => string,
): Target {
  const { database, catalog, ...forStore } = credentials ?? {};
  const onlyFor = (owners: Target['destination'][], value: unknown, ...path: string[]) => {
    if (value === undefined || owners.includes(destination)) return;
    const help = `remove it, or set target.destination to ${owners.join(' or ')}`;
    file.report(['target', ...path], `${path.at(-1)} is not a setting of ${destination}`, help);
  };
  onlyFor(['delta', 'ducklake'], url, 'bucket_url');
  onlyFor(['ducklake'], extension, 'extension');
  onlyFor(['ducklake'], catalog, 'credentials', 'catalog');
  // `das init` writes it, and beside a bucket_url no one means it for Delta.
  if (!(url && destination === 'delta')) onlyFor(['duckdb'], database, 'credentials', 'database');
  for (const [name, value] of Object.entries(forStore)) onlyFor(['delta'], value, 'credentials', name);

  const folder = () => localPath(url ?? 'lake', 'target', 'bucket_url');
  switch (destination) {
    case 'duckdb':
      return { destination, database: localPath(database ?? 'das.duckdb', 'target', 'credentials', 'database') };
    case 'delta':
      return { destination, database: url && bucketType(url) ? url : folder(), lake: { credentials: forStore } };
    case 'ducklake':
      return {
        destination,
        database:
          catalog && isPostgres(catalog)
            ? catalog
            : localPath(catalog ?? 'das.ducklake', 'target', 'credentials', 'catalog'),
        lake: { dataPath: folder(), extension: extension && localPath(extension, 'target', 'extension') },
      };
  }
}
