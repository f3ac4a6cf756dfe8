import { abridged, counted } from '../../model/names.ts';
import type { RecordedProblem, RunRecord } from '../../model/run-record.ts';
import { commandSubject, type Result } from '../records/results.ts';
import type { Standing } from '../records/standing.ts';

export interface Concern {
  /** A resource, or the command. */
  subject: string;
  level: 'critical' | 'warning';
  /** The same for as long as it is the same trouble. */
  key: string;
  text: string;
}

export const subjectsOf = (run: RunRecord) => [...run.resources.map(({ resource }) => resource), commandSubject(run)];

function failureOf(subject: string, { code, message, place, help, stage }: RecordedProblem): Concern {
  const text = `${message} [${code}]${place ? ` at ${place}` : ''}${help ? `; ${help}` : ''}`;
  // The words differ from run to run: they count rows, and name hosts and temporary files.
  return { subject, level: 'critical', key: `${stage} ${code}`, text };
}

/** What is wrong with a subject until a run puts it right. */
export function lastingConcerns(subject: string, result: Result | undefined): Concern[] {
  const { problems = [], failedChecks = [], openRejects = 0 } = result ?? {};
  const warning = (key: string, text: string): Concern => ({ subject, level: 'warning', key, text });
  const rejects = `${counted(openRejects, 'rejected row')} not in the table; see \`${subject.includes(' to ') ? 'das publish' : `das rejects ${subject}`}\``;
  return [
    ...problems.map((problem) => failureOf(subject, problem)),
    ...failedChecks.map(({ name, severity }) => ({
      ...warning(`check ${name} ${severity}`, `the check ${name} failed; see \`das check ${subject}\``),
      level: severity === 'error' ? ('critical' as const) : ('warning' as const),
    })),
    ...(openRejects ? [warning(`rejects ${openRejects}`, rejects)] : []),
  ];
}

/** What is said once, and has no recovery: drift, failed upkeep, and a kill that later runs have made up for. */
export function newsOf(run: RunRecord, standing: Standing): Concern[] {
  return run.resources.flatMap(({ resource: subject, drift, problems }) => {
    const update = `das contract bootstrap ${subject.split('.')[0]} --update`;
    const text = `the source has ${counted(drift.length, 'new field')}: ${abridged(drift)}; \`${update}\` adds columns`;
    const isPast = standing.get('results', subject)?.lastRun.id !== run.id;
    return [
      ...(drift.length ? [{ subject, level: 'warning' as const, key: text, text }] : []),
      ...(isPast ? problems.map((problem) => failureOf(subject, problem)) : []),
    ];
  });
}
