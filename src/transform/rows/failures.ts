import { grouped } from '../../model/names.ts';
import { type DasError, failure } from '../../model/problem.ts';
import type { Model } from '../model.ts';
import { HIDDEN } from '../sql-errors.ts';

const STANDARD_ERROR = /^(Type|Range|Reference|Syntax|URI|Internal)?Error$/;

export const EXPORT = 'write export default (row) => ({ ...row })';

export const limitsOf = ({ settings }: Model) => ({
  seconds: settings.timeout?.value ?? 10,
  megabytes: settings.memory_mb?.value ?? 256,
});

/** Where no memory is left for an error, QuickJS throws null. */
export type Thrown = { name?: string; message?: string; stack?: string } | null;

interface Mishap {
  thrown: Thrown;
  /** Absent while the file is being loaded. */
  row?: number;
  /** What das itself has against a result. */
  finding?: string;
  isLate: boolean;
}

export function sandboxFailure(model: Model, { thrown, row, finding, isLate }: Mishap): DasError {
  const { file, query, classified } = model;
  const { seconds, megabytes } = limitsOf(model);
  const { name = 'Error', message = String(thrown), stack = '' } = thrown ?? {};
  const line = /^:(\d+)/.exec(String(stack).split(file)[1] ?? '')?.[1];
  const fail = (what: string, help?: string) =>
    failure(row === undefined ? 'badModel' : 'modelFailed', row ? `row ${grouped(row)}: ${what}` : what, {
      place: line ? `${file}:${line}` : file,
      help: help ?? (row ? `that row is: ${query.trim()} ORDER BY ALL LIMIT 1 OFFSET ${row - 1}` : undefined),
    });
  if (isLate) return fail(`it ran for more than ${seconds}s`, 'a line like // timeout: 60 allows more');
  if (thrown === null || /out of memory/.test(message))
    return fail(`it needs more than ${megabytes} MB`, 'a line like // memory_mb: 1024 allows more');
  if (finding) return fail(classified ? finding.replace(/: .*/s, `; ${HIDDEN}`) : finding);
  if (!row && /'(module|exports)' is not defined/.test(message)) return fail('it is a CommonJS file', EXPORT);
  // Once it has seen a row, its words may quote one.
  if (row && classified) return fail(`${STANDARD_ERROR.test(name) ? name : 'Error'}; ${HIDDEN}`);
  return fail(`${name}: ${message}`.slice(0, 300));
}
