import type { Reading } from './contract.ts';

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
