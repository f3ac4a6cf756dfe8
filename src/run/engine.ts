import { join, resolve } from 'node:path';
import type { Contract } from '../model/contract.ts';
import { failure } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import type { Run } from './run.ts';

export const ENGINES = ['duckdb', 'spark'] as const;

export interface EngineOptions {
  /** What converts and compares the rows. DuckDB by default. */
  engine?: (typeof ENGINES)[number];
  /** Spark's master, as `spark://host:7077`. */
  master?: string;
  /** A folder that this machine and every worker of Spark see at the same path. */
  sparkDir?: string;
  /** Settings of Spark, as `name=value`. */
  sparkConf?: readonly string[];
}

/** Before anything is read. */
export function checkEngine({ engine = 'duckdb', master, sparkDir, sparkConf = [] }: EngineOptions): void {
  if (!ENGINES.includes(engine))
    throw failure('usage', `there is no engine ${engine}`, { help: `choose ${ENGINES.join(' or ')}` });
  if (engine !== 'spark' && (master ?? sparkDir ?? sparkConf[0]) !== undefined)
    throw failure('usage', '--master, --spark-dir and --spark-conf are for Spark', { help: 'add `--engine spark`' });
  if (sparkConf.some((setting) => !/^spark\.[^=]+=/.test(setting)))
    throw failure('usage', 'a --spark-conf is not spark.name=value', {
      help: 'write it as in spark.executor.memory=8g',
    });
}

/** Runs work on the warehouse as the chosen engine sees it. */
export async function withEngine(
  { workspace: { environment }, options }: Run,
  target: Warehouse,
  contracts: Contract[],
  work: (warehouse: Warehouse) => Promise<void>,
): Promise<void> {
  if (options.engine !== 'spark') return work(target);
  const { onSpark } = await import('../spark/engine.ts');
  // The rest of .env holds the sources' secrets.
  const forSpark = Object.entries(environment).filter(([name]) => /^(SPARK|JAVA|HADOOP|YARN)_/.test(name));
  const warehouse = onSpark(target, contracts, {
    master: options.master,
    submit: environment.SPARK_HOME ? join(resolve(environment.SPARK_HOME), 'bin', 'spark-submit') : 'spark-submit',
    workDir: options.sparkDir && resolve(options.sparkDir),
    conf: options.sparkConf ?? [],
    environment: { ...process.env, ...Object.fromEntries(forSpark) },
    signal: options.signal,
    onProgress: options.onProgress,
  });
  try {
    await work(warehouse);
  } finally {
    await warehouse.close();
  }
}
