import type { Store } from '../../../model/store.ts';
import type { Engine } from '../../../model/warehouse.ts';

/** Where a table lies, and what it is read and written with. Any DuckDB connection will do as the engine. */
export interface Site {
  store: Store;
  /** The table's own, in the store. */
  folder: string;
  engine: Pick<Engine, 'run' | 'rows'>;
  /** A local folder for files on their way. */
  scratch: string;
}

export const numbered = (version: number) => String(version).padStart(20, '0');

export const logFolder = ({ folder }: Site) => `${folder}/_delta_log`;

export const commitKey = (site: Site, version: number) => `${logFolder(site)}/${numbered(version)}.json`;

export const pointerKey = (site: Site) => `${logFolder(site)}/_last_checkpoint`;

export const lastName = (key: string) => key.slice(key.lastIndexOf('/') + 1);
