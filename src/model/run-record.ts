import type { Counts } from './load.ts';
import type { Problem } from './problem.ts';

/** Stored in the landing zone: see adrs/0007-run-records.md. No field may hold a secret or a row's value. */
export const RUN_FORMAT = 1;

export const TRIGGERS = ['manual', 'due', 'schedule'] as const;
/** `due` is `das run --due`, `schedule` is `das schedule`, and `manual` is any other call. */
export type Trigger = (typeof TRIGGERS)[number];

export const COMMANDS = [
  'run',
  'ingest',
  'land',
  'promote',
  'rebuild',
  'check',
  'transform',
  'publish',
  'prune',
  'forget',
  'erase',
] as const;
/** Those that are recorded. */
export type RecordedCommand = (typeof COMMANDS)[number];

export const RUN_OUTCOMES = ['ok', 'warning', 'failed', 'interrupted', 'killed', 'running'] as const;
export type RunOutcome = (typeof RUN_OUTCOMES)[number];

/** A problem, less whatever may quote data. */
export interface RecordedProblem extends Omit<Problem, 'details'> {
  /** Absent where the run failed before its first stage, as on a bad contract or a held lock. */
  stage?: string;
}

export interface FailedCheck {
  name: string;
  severity: string;
}

export interface RecordedResource {
  resource: string;
  outcome: RunOutcome;
  loads: number[];
  counts: Partial<Counts>;
  seconds: number;
  openRejects: number;
  /** Of a model or a published table: whether this run brought it up to date. */
  isBuilt?: boolean;
  /** Absent where no check was run. */
  failedChecks?: FailedCheck[];
  /** The names of the fields that are new in the source. */
  drift: string[];
  problems: RecordedProblem[];
}

export interface RunRecord {
  /** Sorts by the time of the start. */
  id: string;
  command: RecordedCommand;
  trigger: Trigger;
  /** As in `2/8`. */
  shard?: string;
  outcome: RunOutcome;
  startedAt: string;
  /** Of a run that was killed or is running, its last sign of life. */
  endedAt: string;
  /** Absent where the run has not ended by itself. */
  exitCode?: number;
  host: string;
  pid: number;
  /** The stages that were begun. */
  stages: string[];
  resources: RecordedResource[];
  /** Those that belong to no resource. */
  problems: RecordedProblem[];
}

export function secondsOf({ startedAt, endedAt }: RunRecord): number {
  return (Date.parse(endedAt) - Date.parse(startedAt)) / 1000;
}
