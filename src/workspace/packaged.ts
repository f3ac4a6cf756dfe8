import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The path of a file that is installed with das. */
export function packaged(...path: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve('das-ingest/package.json')), ...path);
}
