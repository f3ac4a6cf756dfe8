import { resolve } from 'node:path';
import { type Problem, problem } from '../model/problem.ts';
import { FILE_FORMATS, type Publication, type PublisherType, type TableSetting } from '../model/publication.ts';
import { bucketType } from '../model/store.ts';
import { hasLiteralSecret, PLAIN_SECRET_HELP, secretsInUrl, shownUrl } from './secrets.ts';
import { shownPath } from './text-file.ts';
import type { Substituted } from './variables.ts';
import type { YamlFile } from './yaml-file.ts';

type Columns = string | string[];

interface WrittenTable extends Partial<Pick<TableSetting, 'mode' | 'name' | 'schema'>> {
  table: string;
  key?: Columns;
  references?: Record<string, Columns>;
}

interface WrittenPublication
  extends Omit<WrittenTable, 'table' | 'references'>,
    Partial<Pick<Publication, 'credentials' | 'adopt' | 'indexes' | 'formulas'>> {
  to: string;
  format?: PublisherType;
  tables: (string | WrittenTable)[];
  on_error?: Publication['onError'];
  max_errors?: number;
  foreign_keys?: Publication['foreignKeys'];
  expect?: Record<string, string>;
}

const SERVERS: [RegExp, PublisherType][] = [
  [/^postgres(ql)?(\+\w+)?:\/\//i, 'postgres'],
  [/^mongodb(\+srv)?:\/\//i, 'mongo'],
  [/^md:/i, 'duckdb'],
];
const ONLY_FOR: Partial<Record<keyof WrittenPublication, PublisherType[]>> = {
  foreign_keys: ['postgres'],
  indexes: ['postgres'],
  formulas: ['csv'],
};
const TARGETS =
  'give a postgres://, mongodb:// or md: URL, a .duckdb, .csv, .json, .jsonl, .parquet or .xlsx file, or a folder and a format';

/** `localPath` resolves a path or a file:// URL. */
export function readPublications(
  file: YamlFile,
  root: string,
  { value, unsetAt, secrets }: Substituted,
  localPath: (location: string) => string,
): Publication[] {
  const entries = (value as { publish?: WrittenPublication[] | null }).publish ?? [];
  return entries.map((written, index) => {
    const at = (...steps: (string | number)[]) => ['publish', index, ...steps];
    const unset = [...unsetAt].flatMap(([one, [top, item]]) => (top === 'publish' && item === index ? one : []));
    const { type, to } = destinationOf(written, root, localPath);
    if (unset.length === 0) {
      if (!type) file.report(at('to'), 'das cannot tell what to publish to', TARGETS);
      for (const [key, types] of Object.entries(ONLY_FOR))
        if (type && key in written && !types.includes(type))
          file.report(at(key), `${key} is not a setting of ${type}`, `remove it; it is for ${types}`);
    }
    const isUrl = /^([a-z][\w+.-]*:\/\/|md:)/i.test(to);
    const address = isUrl ? shownUrl(to).replace(/\?.*/s, '') : shownPath(root, to);
    return {
      name: written.name ?? (unset.length ? `publish entry ${index + 1}` : address),
      type: type ?? 'csv',
      to,
      address,
      credentials: written.credentials,
      tables: written.tables.map((table, item) => tableSetting(table, written, file.place(at('tables', item)))),
      adopt: written.adopt ?? false,
      onError: written.on_error ?? 'fail',
      maxErrors: written.max_errors ?? 100,
      foreignKeys: written.foreign_keys ?? 'enforce',
      indexes: written.indexes ?? 'keep',
      formulas: written.formulas ?? 'refuse',
      expect: Object.entries(written.expect ?? {}).map(([name, sql]) => ({
        name,
        sql,
        place: file.place(at('expect', name)),
      })),
      place: file.place(at('to')),
      secrets: [...secrets, ...secretsInUrl(to.replace(/^md:/i, 'md://'))],
      unset,
      warnings: plainSecret(String(file.document.getIn(at('to'))), file.place(at('to'))),
    };
  });
}

function destinationOf({ to, format }: WrittenPublication, root: string, localPath: (location: string) => string) {
  const server = SERVERS.find(([pattern]) => pattern.test(to))?.[1];
  if (server) return { type: format ? undefined : server, to };
  const [, database] = /^duckdb:\/\/\/(.+)/i.exec(to) ?? [];
  if (database) return { type: 'duckdb' as const, to: resolve(root, database) };
  const suffix = /\.(\w+)$/.exec(to)?.[1]?.toLowerCase();
  const type = format ?? [...FILE_FORMATS, 'duckdb' as const].find((known) => known === suffix);
  if (bucketType(to)) return { type: type === 'duckdb' ? undefined : type, to };
  return /^(?!file:)[a-z][\w+.-]*:\/\//i.test(to) ? { to } : { type, to: localPath(to) };
}

function tableSetting(written: string | WrittenTable, entry: WrittenPublication, place: string): TableSetting {
  const own: WrittenTable = typeof written === 'string' ? { table: written } : written;
  const key = own.key ?? entry.key;
  return {
    table: own.table,
    name: own.name,
    schema: own.schema ?? entry.schema,
    mode: own.mode ?? entry.mode ?? 'replace',
    key: key === undefined ? undefined : [key].flat(),
    references: Object.fromEntries(Object.entries(own.references ?? {}).map(([name, by]) => [name, [by].flat()])),
    place,
  };
}

function plainSecret(typed: string, place: string): Problem[] {
  if (!hasLiteralSecret(typed.replace(/^md:/i, 'md://'))) return [];
  return [problem('badSetting', '`to` under publish holds a secret in plain text', { place, help: PLAIN_SECRET_HELP })];
}
