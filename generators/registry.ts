import type { Generator } from './generator.ts';

/** Each module exports `generate`, and loads only when it is asked for. */
export const GENERATORS = {} satisfies Record<string, () => Promise<{ generate: Generator }>>;
