import type { Part } from './load.ts';

/** The lines that only one of two sets of slices has. Each side has a list of temporary parts for each of its slices. */
export interface Difference {
  departed: Part[][];
  arrived: Part[][];
  localPath(part: Part): string;
}

/** Runs work on the difference of two sets of slices. Gives undefined if they differ too much for that to be of use. */
export type WithDifference = <Result>(
  before: Part[][],
  after: Part[][],
  work: (difference: Difference) => Promise<Result>,
) => Promise<Result | undefined>;
