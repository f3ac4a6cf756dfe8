import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { discreet } from '../../model/discreet.ts';
import type { Problem } from '../../model/problem.ts';
import { type PublishedTable, subjectOf } from '../../model/publication.ts';
import type { RecordedCommand, RecordedResource, RunOutcome, RunRecord, Trigger } from '../../model/run-record.ts';
import type { Reporter, ResourceReport, RunReport } from '../report.ts';

export function newRecord(command: RecordedCommand, trigger: Trigger): RunRecord {
  const startedAt = new Date().toISOString();
  return {
    id: `${startedAt.replace(/[-:.]/g, '')}-${randomBytes(3).toString('hex')}`,
    command,
    trigger,
    outcome: 'running',
    startedAt,
    endedAt: startedAt,
    host: hostname(),
    pid: process.pid,
    stages: [],
    resources: [],
    problems: [],
  };
}

export function runningResource(resource: string): RecordedResource {
  return { resource, outcome: 'running', loads: [], counts: {}, seconds: 0, openRejects: 0, drift: [], problems: [] };
}

export function endedRecord(begun: RunRecord, report: RunReport, reporter: Reporter): RunRecord {
  const kept = (problems: Problem[], resource?: string) =>
    problems.map((problem) => discreet(problem, resource, reporter.stageOf(problem)));
  const resources = report.resources.map((one): RecordedResource => {
    const { resource, seconds, openRejects } = one;
    // A container replays every table each night, and none of those rows is news.
    const { loads, counts } =
      one.outcome === 'rebuilt' && begun.command !== 'rebuild' ? { loads: [], counts: {} } : one;
    const facts = { resource, loads, counts, seconds, openRejects, ...findingsOf(one) };
    const isDoubtful = openRejects > 0 || facts.drift.length > 0 || Boolean(facts.failedChecks?.length);
    const ended = one.outcome === 'skipped' ? 'failed' : one.outcome;
    const outcome = ended === 'failed' || ended === 'interrupted' ? ended : isDoubtful ? 'warning' : 'ok';
    return { ...facts, outcome, isBuilt: one.model && ended === 'built', problems: kept(one.problems, resource) };
  });
  // A table may go to one place twice, as in two formats. The last record of a name stands, so that is the worst.
  const trouble = ({ problems, rejects }: PublishedTable) => (problems.length ? 2 : Math.sign(rejects.length));
  const tried = report.published.filter(({ outcome }) => outcome !== 'skipped');
  for (const table of tried.sort((one, other) => trouble(one) - trouble(other))) {
    // A run's totals are those of its ingest, where it has one.
    const { rows: _, ...counts } = begun.command === 'publish' ? table.counts : ({} as typeof table.counts);
    const [resource, openRejects] = [subjectOf(table), table.rejects.length];
    const outcome = table.problems.length ? 'failed' : openRejects ? 'warning' : 'ok';
    const problems = kept(table.problems, resource);
    const facts = { outcome, counts, seconds: table.seconds, openRejects, isBuilt: outcome !== 'failed' } as const;
    resources.push({ ...runningResource(resource), ...facts, problems });
  }
  const owned = new Set(
    [...report.resources, ...report.published].flatMap(({ problems }) =>
      problems.map((problem) => JSON.stringify(problem)),
    ),
  );
  return {
    ...begun,
    outcome: outcomeOf(report.exitCode, resources),
    endedAt: new Date().toISOString(),
    exitCode: report.exitCode,
    stages: reporter.stages,
    resources,
    problems: kept(report.problems.filter((problem) => !owned.has(JSON.stringify(problem)))),
  };
}

/** Names only: what a check measured, such as a column's greatest value, may be a row's own. */
function findingsOf({ checks, drift }: ResourceReport): Pick<RecordedResource, 'failedChecks' | 'drift'> {
  const failed = checks.flatMap(({ name, severity, passed }) => (passed === false ? { name, severity } : []));
  return { failedChecks: checks.length ? failed : undefined, drift: [...new Set(drift)] };
}

function outcomeOf(exitCode: number, resources: RecordedResource[]): RunOutcome {
  if (exitCode !== 0) return exitCode === 130 ? 'interrupted' : 'failed';
  return resources.some(({ outcome }) => outcome === 'warning') ? 'warning' : 'ok';
}
