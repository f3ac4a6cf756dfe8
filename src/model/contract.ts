import type { Check } from './check.ts';
import type { ColumnType } from './column-type.ts';
import type { DatePattern, NamePattern } from './date-pattern.ts';
import type { Endpoint } from './endpoint.ts';
import type { Child, Nesting } from './nested.ts';
import type { ScheduleSetting } from './operation.ts';
import type { SpecRef } from './spec-ref.ts';

/** The enforced part of ODCS `logicalTypeOptions`. Bounds stay text, so that no digit is lost. */
export interface Limits {
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  minimum?: string;
  maximum?: string;
  exclusiveMinimum?: string;
  exclusiveMaximum?: string;
  multipleOf?: string;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  minProperties?: number;
  maxProperties?: number;
  required?: string[];
  /** For each item of a list. */
  items?: Limits;
}

/** How a column's text becomes a value. */
export interface Reading {
  formats: DatePattern[];
  decimalMark?: '.' | ',';
  nullValues: string[];
  /** Unset means: trim text from files, and nothing else. */
  trim?: boolean;
  allowLossy: boolean;
  defaultTimezone?: string;
}

export interface Column extends Nesting {
  name: string;
  description?: string;
  /** The source's field, then its former names. */
  fields: [string, ...string[]];
  /** Steps from the field down to a nested value. */
  path: string[];
  type: ColumnType;
  required: boolean;
  limits: Limits;
  reading: Reading;
  sparse: boolean;
  masked: boolean;
  classified: boolean;
  /** `file:line` of its definition. */
  place: string;
}

export interface Cursor {
  column: Column;
  initial?: string;
  /** Seconds for a date or timestamp; a plain difference for a number. */
  lookback: number;
}

/** How a contract wants a table cut. What it leaves out is chosen from the catalog. */
export interface Slicing {
  column?: Column;
  rows?: number;
  every?: 'day' | 'week' | 'month' | 'year';
}

export interface Contract {
  /** `<source>.<resource>` */
  id: string;
  source: string;
  resource: string;
  /** Relative to the workspace. */
  file: string;
  version: string;
  retired: boolean;
  table: string;
  description?: string;
  /** The source's name for the resource, which counts where `specRef` is silent. */
  physicalName: string;
  specRef: SpecRef;
  endpoint?: Endpoint;
  columns: Column[];
  key: Column[];
  hashExclude: string[];
  /** The tables that its lists are split into, at any depth. Those lists are not among `columns`. */
  children: Child[];
  cursor?: Cursor;
  filter?: string;
  slices?: Slicing | 'off';
  /** Whether to ask the source for a checksum, and skip the read while that is the same. */
  checksum?: boolean;
  land: 'all' | 'contract';
  exclude: string[];
  deletes: 'track' | 'ignore';
  files: 'parts' | 'snapshots';
  loadDate?: { column: Column } | { name: NamePattern };
  onError: 'fail' | 'dead_letter';
  maxErrors: number;
  schedule?: ScheduleSetting;
  checks: Check[];
  /** The table and the columns that have an ODCS `id`, which a reference may use. */
  namesById: Map<string, string>;
}
