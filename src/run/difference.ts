import { findDifference } from '../landing/difference.ts';
import type { Journal } from '../landing/journal.ts';
import type { WithDifference } from '../model/difference.ts';
import { scratchFolder } from '../stores/scratch-folder.ts';

/** Compares the parts of one resource, and keeps the lines that differ in a temporary folder meanwhile. */
export function differenceIn(journal: Journal, signal?: AbortSignal): WithDifference {
  return async (before, after, work) => {
    const { path, remove } = scratchFolder();
    try {
      const read = journal.readIntact.bind(journal);
      const difference = await findDifference(before, after, { read, folder: path, signal });
      return difference && (await work(difference));
    } finally {
      remove();
    }
  };
}
