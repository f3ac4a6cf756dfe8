import { failure } from './model/problem.ts';
import type { PublisherType } from './model/publication.ts';
import type { Publisher } from './model/publisher.ts';
import type { SourceAdapter } from './model/source.ts';
import type { StoreAdapter } from './model/store.ts';
import type { TargetAdapter } from './model/warehouse.ts';

export interface Connector {
  role: 'source' | 'store' | 'target' | 'publisher';
  type: string;
  handles: string;
  example: string;
}

interface Entry<Adapter> {
  /** An example of an endpoint for each thing that it handles. */
  examples: Record<string, string>;
  load(): Promise<{ adapter: Adapter }>;
}

/** Adapters load on first use, so that a run pays only for the drivers that it needs. */
const SOURCES: Record<string, Entry<SourceAdapter>> = {
  odata: {
    examples: { 'OData v2, v3 and v4': 'https://host/odata/v4/shop' },
    load: () => import('./sources/odata/source.ts'),
  },
  openapi: {
    examples: { 'REST, with an OpenAPI spec or without': 'https://host/v1' },
    load: () => import('./sources/openapi/source.ts'),
  },
  mongo: { examples: { MongoDB: 'mongodb://host:27017/database' }, load: () => import('./sources/mongo/source.ts') },
  filesystem: {
    examples: { 'CSV, Excel, XML, JSON, QVD, Parquet, PDF': './data' },
    load: () => import('./sources/files/source.ts'),
  },
  sql: {
    examples: {
      PostgreSQL: 'postgres://host:5432/database',
      'MySQL, MariaDB': 'mysql://host:3306/database',
      SQLite: 'sqlite:///data/shop.db',
      DuckDB: 'duckdb:///data/shop.duckdb',
      'SQL Server (has not met a real server)': 'mssql://host:1433/database',
      'Oracle (has not met a real server)': 'oracle://host:1521/?service_name=ERP',
      'SAP HANA (has not met a real server)': 'hana://host:30015',
    },
    load: () => import('./sources/sql/source.ts'),
  },
};

const STORES: Record<string, Entry<StoreAdapter>> = {
  s3: {
    examples: { 'S3 and compatible servers (has met MinIO alone)': 's3://bucket/folder' },
    load: () => import('./stores/s3/store.ts'),
  },
  azure: {
    examples: {
      'Azure Blob (has met Azurite alone)': 'az://container/folder',
      'ADLS Gen2, OneLake (has not met a real server)': 'abfss://container@account.dfs.core.windows.net/folder',
    },
    load: () => import('./stores/azure/store.ts'),
  },
};

const TARGETS: Record<string, Entry<TargetAdapter>> = {
  duckdb: { examples: { 'a DuckDB file': './das.duckdb' }, load: () => import('./targets/duckdb/target.ts') },
  delta: {
    examples: { 'Delta tables, in a folder or a bucket': './lake' },
    load: () => import('./targets/delta/target.ts'),
  },
  ducklake: {
    examples: { 'DuckLake, with a catalog in a file or in PostgreSQL': './das.ducklake' },
    load: () => import('./targets/ducklake/target.ts'),
  },
};

const file = (format: string): Entry<Publisher> => ({
  examples: { [`${format} files, local or in a bucket`]: `./out/orders.${format.toLowerCase()}` },
  load: () => import('./publish/files/publisher.ts'),
});

const PUBLISHERS: Record<PublisherType, Entry<Publisher>> = {
  postgres: {
    examples: { PostgreSQL: 'postgres://host:5432/database' },
    load: () => import('./publish/postgres/publisher.ts'),
  },
  mongo: { examples: { MongoDB: 'mongodb://host:27017/database' }, load: () => import('./publish/mongo/publisher.ts') },
  duckdb: {
    examples: { 'another DuckDB file': './out/reports.duckdb', 'MotherDuck (has not met a real server)': 'md:reports' },
    load: () => import('./publish/duckdb/publisher.ts'),
  },
  delta: {
    examples: { 'Delta tables, in a folder or a bucket': './out/lake' },
    load: () => import('./publish/delta/publisher.ts'),
  },
  csv: file('CSV'),
  json: file('JSON'),
  jsonl: file('JSONL'),
  parquet: file('Parquet'),
  xlsx: { examples: { 'an Excel workbook': './out/report.xlsx' }, load: () => import('./publish/files/workbook.ts') },
};

export function connectors(): Connector[] {
  const list = (role: Connector['role'], entries: Record<string, Entry<unknown>>) =>
    Object.entries(entries).flatMap(([type, { examples }]) =>
      Object.entries(examples).map(([handles, example]) => ({ role, type, handles, example })),
    );
  return [
    ...list('source', SOURCES),
    { role: 'store', type: 'local', handles: 'a folder', example: './landing' },
    ...list('store', STORES),
    ...list('target', TARGETS),
    ...list('publisher', PUBLISHERS),
  ];
}

async function load<Adapter>(entries: Record<string, Entry<Adapter>>, type: string): Promise<Adapter> {
  const entry = entries[type];
  if (!entry)
    throw failure('unsupported', `this das has no ${type} connector`, { help: '`das connectors` lists what there is' });
  return (await entry.load()).adapter;
}

export const sourceAdapter = (type: string) => load(SOURCES, type);
export const storeAdapter = (type: string) => load(STORES, type);
export const publisherAdapter = (type: PublisherType) => load(PUBLISHERS, type);
export const targetAdapter = (type: string) => load(TARGETS, type);
