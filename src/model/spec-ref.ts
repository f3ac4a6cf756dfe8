/** How a text file is read, where the file cannot tell. */
export interface FileDialect {
  delimiter?: string;
  quote?: string;
  encoding?: string;
  /** 0 where there is no header. */
  header_row?: number;
}

export interface SpecRef extends FileDialect {
  path?: string;
  escape?: 'backslash';
  short_rows?: 'pad' | 'refuse';
  units_row?: 'skip' | 'keep';
  totals_row?: 'skip' | 'keep';
  /** Unset, it follows `totals_row`. */
  subtotals?: 'skip' | 'keep';
  footnotes?: 'skip' | 'keep';
  group_headings?: 'skip' | 'keep';
  /** By field: whether a number that spans rows stands in each of them, or only in the first. */
  merged?: Record<string, 'repeat' | 'once'>;
  sheet?: string | number;
  range?: string;
  pages?: string | number;
  pdf_table?: number;
  xpath?: string;
  namespaces?: Record<string, string>;
  /** Where the records are in a JSON file, as in `$.data.items`. */
  json_path?: string;
  /** By the name of the field to add. */
  inject?: Record<string, 'sheet' | 'file'>;
  schema?: string;
  table?: string;
  query?: string;
  entity_set?: string;
  expand?: string | string[];
  collection?: string;
}
