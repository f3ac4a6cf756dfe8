import { failure } from './model/problem.ts';
import type { SourceAdapter } from './model/source.ts';
import type { TargetAdapter } from './model/warehouse.ts';

export interface Connector {
  role: 'source' | 'store' | 'target';
  type: string;
  handles: string;
  example: string;
}

type Entry<Adapter> = Pick<Connector, 'handles' | 'example'> & { load(): Promise<{ adapter: Adapter }> };

/** Adapters load on first use, so that a run pays only for the drivers that it needs. */
const SOURCES: Record<string, Entry<SourceAdapter>> = {
  odata: {
    handles: 'OData v2 and v4 services',
    example: 'https://host/odata/v4/shop',
    load: () => import('./sources/odata/source.ts'),
  },
  openapi: {
    handles: 'REST services, with an OpenAPI spec or without',
    example: 'https://host/v1',
    load: () => import('./sources/openapi/source.ts'),
  },
  mongo: {
    handles: 'MongoDB',
    example: 'mongodb://host:27017/database',
    load: () => import('./sources/mongo/source.ts'),
  },
  filesystem: {
    handles: 'CSV, Excel, XML, QVD, JSON, Parquet and PDF files',
    example: './data',
    load: () => import('./sources/files/source.ts'),
  },
  sql: {
    handles: 'PostgreSQL, MySQL, MariaDB, SQLite, DuckDB, SQL Server, Oracle and SAP HANA',
    example: 'postgres://host:5432/database',
    load: () => import('./sources/sql/source.ts'),
  },
};

const TARGETS: Record<string, Entry<TargetAdapter>> = {
  duckdb: { handles: 'a DuckDB file', example: './das.duckdb', load: () => import('./targets/duckdb/target.ts') },
};

export function connectors(): Connector[] {
  const list = (role: Connector['role'], entries: Record<string, Entry<unknown>>) =>
    Object.entries(entries).map(([type, { handles, example }]) => ({ role, type, handles, example }));
  return [
    ...list('source', SOURCES),
    { role: 'store', type: 'local', handles: 'a folder', example: './landing' },
    ...list('target', TARGETS),
  ];
}

async function load<Adapter>(entries: Record<string, Entry<Adapter>>, type: string): Promise<Adapter> {
  const entry = entries[type];
  if (!entry)
    throw failure('unsupported', `this das has no ${type} connector`, { help: '`das connectors` lists what there is' });
  return (await entry.load()).adapter;
}

export const sourceAdapter = (type: string) => load(SOURCES, type);
export const targetAdapter = (type: string) => load(TARGETS, type);
