import type { SpecRef } from '../../model/spec-ref.ts';
import type { FileFormat } from './format.ts';

export interface FileKind {
  /** As messages name it. */
  name: string;
  extension: RegExp;
  /** What `das.spec_ref` may hold for it, besides `path` and `inject`. */
  pins: (keyof SpecRef)[];
  /** Its records leave out the fields that they have no value for. */
  omitsFields?: boolean;
  /** Each file is one table, so it need not be opened, or downloaded, to be listed. */
  isOneTable?: boolean;
  load(): Promise<{ format: FileFormat }>;
}

const GRID_PINS = ['header_row', 'units_row', 'totals_row', 'subtotals', 'footnotes'] as const;

export const CSV: FileKind = {
  name: 'CSV',
  isOneTable: true,
  extension: /\.(csv|tsv|txt)(\.gz)?$/i,
  pins: [...GRID_PINS, 'delimiter', 'quote', 'escape', 'encoding', 'short_rows'],
  load: () => import('./csv/format.ts'),
};

export const KINDS: FileKind[] = [
  CSV,
  {
    name: 'Excel',
    extension: /\.xls[xm]?$/i,
    pins: [...GRID_PINS, 'sheet', 'range', 'merged'],
    load: () => import('./excel/format.ts'),
  },
  {
    name: 'XML',
    omitsFields: true,
    extension: /\.xml(\.gz)?$/i,
    pins: ['xpath', 'namespaces', 'encoding'],
    load: () => import('./xml/format.ts'),
  },
  {
    name: 'JSON',
    omitsFields: true,
    extension: /\.(jsonl?|ndjson)(\.gz)?$/i,
    pins: ['json_path', 'encoding'],
    load: () => import('./json/format.ts'),
  },
  { name: 'QVD', isOneTable: true, extension: /\.qvd$/i, pins: [], load: () => import('./qvd/format.ts') },
  { name: 'Parquet', isOneTable: true, extension: /\.parquet$/i, pins: [], load: () => import('./parquet/format.ts') },
  {
    name: 'PDF',
    extension: /\.pdf$/i,
    pins: [...GRID_PINS.filter((pin) => pin !== 'header_row'), 'pages', 'pdf_table', 'merged', 'group_headings'],
    load: () => import('./pdf/format.ts'),
  },
];

/** These may well hold tables, so they are named rather than passed over. */
export const UNSUPPORTED = {
  extension: /\.(zip|7z|rar|tar|tgz|bz2|xz|zst|ods|xlsb|numbers)$/i,
  help: 'unpack it, or save it as .xlsx or CSV',
};

export function kindOf(name: string): FileKind | undefined {
  return KINDS.find(({ extension }) => extension.test(name));
}

export function withoutExtension(name: string): string {
  return name.replace(kindOf(name)?.extension ?? '', '');
}

export const extensionOf = (name: string) => name.slice(withoutExtension(name).length).toLowerCase();

/** Exports come as `.dat`, `.tab` and the like, so a file with an unknown extension is read as CSV. */
export async function formatOf(name: string): Promise<FileFormat> {
  return (await (kindOf(name) ?? CSV).load()).format;
}
