import { plainName } from '../../../generators/names.ts';
import type { Relation } from '../../../generators/relations.ts';

export type Parameters = Record<string, string | number | undefined>;
type Named = Pick<Relation, 'source' | 'table'>;

/** Where the pages of the catalog are: on the server, or in a folder. */
export interface Links {
  isLive: boolean;
  style: string;
  catalog: string;
  lineage: string;
  table(relation: Named): string;
  model(name: string): string;
}

export function address(path: string, parameters: Parameters = {}): string {
  const given = Object.entries(parameters).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, `${value}`]],
  );
  return given.length ? `${path}?${new URLSearchParams(given as [string, string][])}` : path;
}

export const tableName = ({ source, table }: Named) => `${source}.${table}`;

export const tableAddress = (relation: Named, tab = '', parameters?: Parameters) =>
  address(`/tables/${encodeURIComponent(tableName(relation))}${tab && `/${tab}`}`, parameters);

export const runAddress = (id: string) => `/runs/${encodeURIComponent(id)}`;

export const LIVE: Links = {
  isLive: true,
  style: '/style.css',
  catalog: '/catalog',
  lineage: '/lineage',
  table: (relation) => tableAddress(relation),
  model: (name) => `/models/${encodeURIComponent(name)}`,
};

/** Each address is also its file's name. */
export const STATIC: Links = {
  isLive: false,
  style: 'style.css',
  catalog: 'index.html',
  lineage: 'lineage.html',
  table: ({ source, table }) => `table-${plainName(source)}-${plainName(table)}.html`,
  model: (name) =>
    `model-${name
      .split('.')
      .map((part) => plainName(part))
      .join('-')}.html`,
};
