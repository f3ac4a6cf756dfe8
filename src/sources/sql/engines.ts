import { failure } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import type { Engine, OpenEngine } from './engine.ts';

/** By URL scheme. An engine loads on first use, so that a run pays only for its own driver. */
const ENGINES: [schemes: string[], load: () => Promise<{ open: OpenEngine }>][] = [
  [['postgres', 'postgresql'], () => import('./postgres/engine.ts')],
  [['mysql', 'mariadb'], () => import('./mysql/engine.ts')],
  [['sqlite'], () => import('./sqlite/engine.ts')],
  [['duckdb'], () => import('./duckdb/engine.ts')],
  [['mssql', 'sqlserver'], () => import('./mssql/engine.ts')],
  [['oracle'], () => import('./oracle/engine.ts')],
  [['hana'], () => import('./hana/engine.ts')],
];

/** SQLAlchemy adds its driver's name, as in `mssql+pyodbc://`. */
const SCHEME = /^([a-z\d]+)(\+\w+)?:\/\//i;

export async function openEngine(context: SourceContext): Promise<Engine> {
  const scheme = SCHEME.exec(context.settings.endpoint)?.[1]?.toLowerCase() ?? '';
  const [, load] = ENGINES.find(([schemes]) => schemes.includes(scheme)) ?? [];
  if (load) return (await load()).open(context);
  throw failure('unsupported', `${context.name}: das cannot read ${scheme ? `${scheme} databases` : 'this endpoint'}`, {
    help: `the URL starts with one of ${ENGINES.map(([[first]]) => `${first}://`).join(', ')}`,
  });
}
