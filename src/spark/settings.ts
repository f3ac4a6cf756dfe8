import type { Observer } from '../model/progress.ts';

/** How to reach Spark. */
export interface SparkOptions extends Observer {
  /** As `spark-submit --master` takes it. Unset leaves it to Spark's own configuration. */
  master?: string;
  /** The path of `spark-submit`. */
  submit: string;
  /** A folder that this machine and every worker see at the same path. Unset, it is the temporary one. */
  workDir?: string;
  /** More of Spark's settings, as `name=value`. */
  conf: readonly string[];
  environment: Readonly<Record<string, string | undefined>>;
}

/** The results depend on these, so they are set last, over any of the user's or the cluster's. */
export const SESSION_SETTINGS = {
  'spark.sql.session.timeZone': 'UTC',
  'spark.sql.ansi.enabled': 'true',
  'spark.sql.caseSensitive': 'false',
  'spark.sql.timestampType': 'TIMESTAMP_LTZ',
  'spark.sql.parser.escapedStringLiterals': 'false',
  'spark.sql.mapKeyDedupPolicy': 'EXCEPTION',
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
  'spark.sql.parquet.outputTimestampType': 'TIMESTAMP_MICROS',
  'spark.sql.parquet.writeLegacyFormat': 'false',
  'spark.sql.parquet.datetimeRebaseModeInRead': 'CORRECTED',
  'spark.sql.parquet.datetimeRebaseModeInWrite': 'CORRECTED',
  // Each lambda inside another takes the analyzer a round.
  'spark.sql.analyzer.maxIterations': '2000',
  // With it, a line is parsed again for each of its fields.
  'spark.sql.optimizer.enableJsonExpressionOptimization': 'false',
  // It could compute a value outside the CASE that guards it.
  'spark.sql.subexpressionElimination.enabled': 'false',
};

/** The user may set these otherwise. */
export const DEFAULTS = {
  'spark.app.name': 'das promote',
  'spark.sql.catalogImplementation': 'in-memory',
  // Only a warning tells that no worker is free.
  'spark.log.level': 'WARN',
  'spark.ui.showConsoleProgress': 'false',
  // Both Spark's planner and Java's patterns recurse.
  'spark.driver.defaultJavaOptions': '-Xss64m',
  'spark.executor.defaultJavaOptions': '-Xss64m',
};

/** Spark sends a lookup table to every worker, so promote may plan none that is larger. */
export const BROADCAST_BYTES = 800 * 2 ** 20;
