import type * as Erasing from './erase.ts';
import type * as Pruning from './prune.ts';

// A plain ingest needs neither, so they load on their first call.

export const erase: typeof Erasing.erase = async (...args) => (await import('./erase.ts')).erase(...args);

export const prune: typeof Pruning.prune = async (...args) => (await import('./prune.ts')).prune(...args);
