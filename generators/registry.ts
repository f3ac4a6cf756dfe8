import type { Generator } from './generator.ts';

/** Each module exports `generate`, and loads only when it is asked for. */
export const GENERATORS = {
  typescript: () => import('./rows/typescript.ts'),
  zod: () => import('./rows/zod.ts'),
  'json-schema': () => import('./rows/json-schema.ts'),
  sql: () => import('./sql/ddl.ts'),
  dbt: () => import('./dbt/project.ts'),
  catalog: () => import('./catalog/pages.ts'),
} satisfies Record<string, () => Promise<{ generate: Generator }>>;

/** The others would give the same files for every dialect. */
export const WITH_DIALECT = ['sql', 'dbt'];
