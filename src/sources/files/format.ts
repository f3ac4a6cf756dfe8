import type { Column } from '../../model/contract.ts';
import type { SliceFacts } from '../../model/load.ts';
import type { Batch, DiscoverOptions, ReadRequest, ResourceFacts } from '../../model/source.ts';
import type { SpecRef } from '../../model/spec-ref.ts';

export interface DataFile {
  path: string;
  /** Below the source's folder, as messages show it. */
  name: string;
  size: number;
  /** The source's settings, with the contract's `das.spec_ref` over them. */
  pins: SpecRef;
  signal?: AbortSignal;
}

/** What one contract would read of a file. */
export interface FileTable {
  /** Tells it from the file's other tables, as a sheet's name does. */
  name?: string;
  /** What picks it out of the file. */
  pins: SpecRef;
  /** Whether a contract with these pins reads it. By default, one does if it has the same pins. */
  isReadBy?(specRef: SpecRef): boolean;
  /** The `specRef` of the result holds these pins, and no path. `resource` hints at what its key is called. */
  describe(resource: string): Promise<ResourceFacts>;
}

export interface FileReading extends DataFile {
  columns: readonly Column[];
  fates: ReadRequest['fates'];
  /** What `inject` adds to each line's `_context`, for the rows of a sheet or of the whole file. */
  contextOf(sheet?: string): Record<string, string> | undefined;
}

/** What differs between kinds of file. Each format's module exports one as `format`. */
export interface FileFormat {
  tables(file: DataFile, options: DiscoverOptions): Promise<FileTable[]>;
  /** For a format whose columns depend on all the files of a series, and cannot be merged from those of each. */
  describeTogether?(files: DataFile[], pins: SpecRef): Promise<ResourceFacts>;
  /** The `fields` of the result are those that landed in `_data`. */
  read(file: FileReading, emit: (batch: Batch) => Promise<void>): Promise<SliceFacts & { notices?: string[] }>;
}
