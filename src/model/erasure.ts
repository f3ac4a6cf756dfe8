import type { Reading } from './contract.ts';
import type { Part, Receipt } from './load.ts';

/** A key's column as it was when the key was erased. Later edits of the contract must not let the key back in. */
export interface ErasedColumn {
  name: string;
  fields: [string, ...string[]];
  path: string[];
  /** As `physicalType` spells it. */
  type: string;
  masked: boolean;
  reading: Omit<Reading, 'formats'> & { formats: string[] };
}

/** The stored record of one `das erase`. It holds no value of a key: see adrs/0008-retention.md. */
export interface Erasure {
  number: number;
  uid: string;
  at: string;
  key: ErasedColumn[];
  salt: string;
  /** Where the digests depend on a secret: tells whether the environment still has the same one. */
  secretCheck?: string;
  keyCount: number;
  /** One for each key, and more where it may have landed both masked and in the clear. */
  digests: string[];
  /** Set when the landing zone holds no row of these keys any more. */
  finishedAt?: string;
}

/** The lines of a part that an erasure touches, by their `_pos`. */
export interface Marks {
  /** Each with its key's digest. */
  erased: Map<number, string>;
  /** Records that could not be parsed and have their text, which could be anyone's. */
  unparsed: Set<number>;
}

/** Knows erased keys by their digests, in whatever spelling they have landed. */
export interface KeyFinder {
  /** The field of a key's column that a slice lacks, if it lacks one. Its rows cannot be told apart then. */
  missingField(receipt: Receipt): string | undefined;
  /** Holds only the parts that have such lines. `onKeyless` is told of each row whose key cannot be read. */
  marks(
    receipts: Receipt[],
    pathOf: (part: Part) => string,
    onKeyless?: (part: Part) => void,
  ): Promise<Map<Part, Marks>>;
  /** Whether an erased key stands anywhere in some plain data. */
  isNamedIn(data: unknown): Promise<boolean>;
}
