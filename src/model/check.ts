import type { Column } from './contract.ts';

/** The ODCS operators, with the words that a message uses for each. */
export const OPERATORS = {
  mustBe: 'must be',
  mustNotBe: 'must not be',
  mustBeGreaterThan: 'must be above',
  mustBeGreaterOrEqualTo: 'must be at least',
  mustBeLessThan: 'must be below',
  mustBeLessOrEqualTo: 'must be at most',
  mustBeBetween: 'must be strictly between',
  mustNotBeBetween: 'must not be strictly between',
} as const;

/** Bounds stay text, so that no digit is lost. Only the two `Between` operators have a second. */
export interface Expectation {
  operator: keyof typeof OPERATORS;
  bounds: [string] | [string, string];
}

/** A column, or a value inside one. */
export interface Subject {
  /** The column's name, then those of the members below it. `[]` stands for each item of a list. */
  steps: [string, ...string[]];
  /** The value at the end of the steps. */
  column: Pick<Column, 'type' | 'reading' | 'classified'>;
}

/** A foreign key. Its target is looked up among the workspace's contracts when it is needed: see `referenced`. */
export interface Relationship {
  from: string[];
  /** The target's contract, where the reference names a file. It is relative to the workspace. */
  file?: string;
  table: string;
  to: string[];
}

export type Measure =
  | { metric: 'rowCount' }
  | { metric: 'nullValues'; subject: Subject }
  | { metric: 'missingValues'; subject: Subject; values: string[] }
  | { metric: 'invalidValues'; subject: Subject; values?: string[]; pattern?: string }
  | { metric: 'duplicateValues'; subjects: Subject[] }
  | { metric: 'sql'; query: string; subject?: Subject }
  | ({ metric: 'relationship' } & Relationship)
  /** The age in seconds of a column's newest value, or else of the newest load. */
  | { metric: 'latency'; subject?: Subject }
  /** A rule for another tool, or one that makes no sense as it is written. */
  | { metric: 'none'; reason: string; isFault: boolean };

/** A quality rule, a `unique`, a relationship or a latency. */
export interface Check {
  /** No other check of the contract has it. */
  name: string;
  severity: 'error' | 'warning';
  /** The contract's table, or one of its children. */
  table: string;
  measure: Measure;
  /** The count is taken as a share of the rows. */
  percent: boolean;
  expectations: Expectation[];
  /** `file:line` of its definition. */
  place: string;
}

export interface CheckResult {
  name: string;
  severity: Check['severity'];
  /** Null where the check was skipped. */
  passed: boolean | null;
  /** What was measured. That of a `sql` rule may be a value of the data. */
  observed: string | null;
  /** The finding and the expectation, or why there is none, in words. */
  detail: string;
  place: string;
}

export const blocks = ({ severity, passed }: CheckResult) => severity === 'error' && passed === false;
