/** Stable error codes. The first digit is the exit code. */
export const CODES = {
  bug: 'DAS100',
  interrupted: 'DAS130',
  usage: 'DAS201',
  unknownSelector: 'DAS202',
  alreadyExists: 'DAS203',
  badQuery: 'DAS204',
  noWorkspace: 'DAS301',
  badSyntax: 'DAS302',
  badSetting: 'DAS303',
  badContract: 'DAS304',
  missingVariable: 'DAS305',
  unsupported: 'DAS306',
  invalidOdcs: 'DAS307',
  likelySlip: 'DAS308',
  badTemplate: 'DAS320',
  badModel: 'DAS330',
  massDelete: 'DAS401',
  contractChanged: 'DAS402',
  originChanged: 'DAS403',
  historyAtRisk: 'DAS404',
  newerFormat: 'DAS405',
  foreignTable: 'DAS406',
  foreignFile: 'DAS420',
  foreignTarget: 'DAS430',
  sourceFailed: 'DAS501',
  storeFailed: 'DAS502',
  targetFailed: 'DAS503',
  damagedLanding: 'DAS504',
  fileFailed: 'DAS505',
  alertFailed: 'DAS520',
  publishFailed: 'DAS530',
  draftFailed: 'DAS540',
  violations: 'DAS601',
  missingField: 'DAS602',
  unreadable: 'DAS603',
  refusedRows: 'DAS630',
  modelFailed: 'DAS640',
  mismatch: 'DAS701',
  checkFailed: 'DAS702',
  staleFiles: 'DAS720',
  publishMismatch: 'DAS730',
  expectFailed: 'DAS731',
  busy: 'DAS801',
  /** It never comes alone, so the exit code is that of its cause. */
  skipped: 'DAS901',
} as const;

export type ProblemKind = keyof typeof CODES;

/** Something that a user must know, as plain data: it is printed, returned as JSON and kept in verdicts. */
export interface Problem {
  code: string;
  message: string;
  /** `file:line`, where the cause is one place. */
  place?: string;
  details?: string[];
  help?: string;
}

type Extras = Omit<Problem, 'code' | 'message'>;

export function problem(kind: ProblemKind, message: string, extras: Extras = {}): Problem {
  return { code: CODES[kind], message, ...extras };
}

export class DasError extends Error {
  readonly problems: [Problem, ...Problem[]];

  constructor(problems: [Problem, ...Problem[]], cause?: unknown) {
    super(problems.map(({ message }) => message).join('\n'), { cause });
    this.name = 'DasError';
    this.problems = problems;
  }
}

export function failure(kind: ProblemKind, message: string, extras: Extras = {}, cause?: unknown): DasError {
  return new DasError([problem(kind, message, extras)], cause);
}

export function throwIfAny([first, ...rest]: Problem[]): void {
  if (first) throw new DasError([first, ...rest]);
}

/** What a reading gives, or else what is wrong with its input. A bug is still thrown. */
export function attempt<Value>(read: () => Value): [Value | undefined, Problem[]] {
  try {
    return [read(), []];
  } catch (error) {
    if (error instanceof DasError) return [undefined, error.problems];
    throw error;
  }
}

export function isFailure(error: unknown, ...kinds: ProblemKind[]): error is DasError {
  return error instanceof DasError && kinds.some((kind) => CODES[kind] === error.problems[0].code);
}

export function messageOf(error: unknown): string {
  // A host with several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(systemCode(error) ?? '');
}

/** The next step after the operating system has refused to read or write a file. */
export function fileHelp(error: unknown): string {
  return `${isDiskFull(error) ? 'free some disk space' : 'check the path and its permissions'}, then run the same command again`;
}

export function problemsOf(error: unknown): Problem[] {
  if (error instanceof DasError) return error.problems;
  if (error instanceof Error && 'syscall' in error && ('path' in error || isDiskFull(error)))
    return [problem('fileFailed', `a file cannot be used: ${error.message}`, { help: fileHelp(error) })];
  return [problem('bug', messageOf(error), { help: 'this is a bug in das; run again with --debug and report it' })];
}

export function interruption(): DasError {
  return failure('interrupted', 'interrupted', { help: 'run the same command again to finish' });
}

export function stopIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw interruption();
}

/** The lowest non-zero exit code among the problems, except that an interrupt always shows. */
export function exitCodeOf(problems: Problem[]): number {
  if (problems.length === 0) return 0;
  if (problems.some(({ code }) => code === CODES.interrupted)) return 130;
  return Math.min(...problems.map(({ code }) => Number(code[3])));
}
