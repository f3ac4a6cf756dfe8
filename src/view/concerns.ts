import { groupBy } from '../../generators/relations.ts';
import { abridged, counted } from '../model/names.ts';
import { CODES, type Problem } from '../model/problem.ts';
import type { FailedCheck } from '../model/run-record.ts';
import { duration, shownTime } from '../model/time-text.ts';
import type { Appointment } from '../run/schedule/timetable.ts';
import type { ResourceStatus } from '../run/status.ts';
import type { Catalog } from './catalog.ts';
import type { NewField } from './drift.ts';
import { withoutValues } from './hidden.ts';
import { type Notice, secondsSince } from './html/parts.ts';

/** A nightly run has then been missed, and half a day more has passed. */
const STALE_SECONDS = 36 * 3600;
/** A scheduler may be busy with an earlier run. */
const GRACE_SECONDS = 3600;

export interface Concern extends Notice {
  tone: 'bad' | 'warn';
  /** A resource, a source, a model or a command. */
  subject: string;
  /** The tab of its table that shows more. */
  tab?: 'checks' | 'rejects' | 'runs';
}

export const failureOf = (subject: string, { message, ...problem }: Problem): Concern => ({
  ...problem,
  // What was skipped only follows from a failure that is told too.
  tone: problem.code === CODES.skipped ? 'warn' : 'bad',
  subject,
  message: message.startsWith(`${subject}: `) ? message.slice(subject.length + 2) : message,
});

function unfinishedWork({ state, waiting }: ResourceStatus): Notice | undefined {
  if (state === 'empty') return { message: 'has never been loaded', help: 'run `das ingest`' };
  if (state === 'unfinished') return { message: 'a load was cut off', help: '`das ingest` finishes it' };
  if (state !== 'waiting') return undefined;
  return { message: `${counted(waiting.length, 'load')} landed and not promoted`, help: 'run `das promote`' };
}

function lateness({ freshAt }: ResourceStatus, turn: Appointment | undefined): Notice | undefined {
  // `das ingest` takes no turn, and may still have read it since.
  if (turn?.nextAt && turn.state !== 'running' && turn.nextAt > (freshAt ?? '')) {
    const help = 'see that `das schedule` is up, or that cron calls `das run --due`';
    const message = `was due at ${shownTime(turn.nextAt)} UTC, and has not run`;
    return secondsSince(turn.nextAt) > GRACE_SECONDS ? { message, help } : undefined;
  }
  if (!freshAt || secondsSince(freshAt) < STALE_SECONDS) return undefined;
  const help = 'see that the job which calls das still runs; a resource that is read less often needs a schedule';
  return { message: `was last read ${duration(secondsSince(freshAt))} ago`, help };
}

export function resourceConcerns({ contracts }: Catalog, status: ResourceStatus, turn?: Appointment): Concern[] {
  const { resource: subject, state, running, failedChecks, openRejects } = status;
  if (state === 'retired') return [];
  const problems = new Set([...status.problems, ...(turn?.problems ?? [])]);
  const found = besideChecks([...problems], failedChecks).map((one) =>
    failureOf(subject, withoutValues(one, subject, contracts.get(subject))),
  );
  const warn = (notice: Notice, tab?: Concern['tab']) => found.push({ ...notice, tone: 'warn', subject, tab });
  const delay = found.length === 0 && ((!running && unfinishedWork(status)) || lateness(status, turn));
  if (delay) warn(delay, 'runs');
  const help = 'correct them in the source, or let the contract accept them';
  if (openRejects) warn({ message: `${counted(openRejects, 'rejected row')} not in the table`, help }, 'rejects');
  return [...found, ...checkConcerns(subject, failedChecks)];
}

/** A failed check is told once: by its name, unless the problem has details. */
export const besideChecks = (problems: Problem[], failed: FailedCheck[] = []) =>
  problems.filter(
    ({ code, details }) =>
      code !== CODES.checkFailed || details || !failed.some(({ severity }) => severity === 'error'),
  );

export function checkConcerns(subject: string, failed: FailedCheck[] = []): Concern[] {
  if (failed.length === 0) return [];
  const tone = failed.some(({ severity }) => severity === 'error') ? 'bad' : 'warn';
  const message = `${counted(failed.length, 'check')} failed: ${abridged(failed.map(({ name }) => name))}`;
  return [
    { tone, subject, tab: 'checks', message, help: 'correct the source or change the rule; the next run checks again' },
  ];
}

export function driftConcerns(fields: NewField[]): Concern[] {
  const unread = fields.filter(({ state }) => state === 'not promoted');
  return [...groupBy(unread, ({ contract }) => contract)].map(([{ id, source }, own]) => ({
    tone: 'warn',
    subject: id,
    message: `the source has ${counted(own.length, 'new field')}: ${abridged(own.map(({ field }) => field))}`,
    help: `\`das contract bootstrap ${source} --update\` adds new fields to the contract`,
  }));
}

/** A source that is down fails hundreds of resources for one cause. Failures come first. */
export function byCause(concerns: Concern[]): [Concern, ...Concern[]][] {
  const groups = groupBy(concerns, ({ tone, message, place, details, help }) =>
    JSON.stringify([tone, message, place, details, help]),
  );
  const all = [...groups.values()] as [Concern, ...Concern[]][];
  return all.sort(([a], [b]) => Number(b.tone === 'bad') - Number(a.tone === 'bad'));
}
