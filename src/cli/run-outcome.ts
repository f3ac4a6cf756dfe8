import type { RunReport } from '../index.ts';
import { counted } from '../model/names.ts';
import { type Outcome, reported } from './outcome.ts';
import { table } from './output.ts';
import { publishedNotes, publishedText } from './published-text.ts';

const ALWAYS = ['landed', 'new', 'changed', 'deleted', 'unchanged', 'rejected'] as const;
const WHEN_ANY = ['duplicate', 'filtered', 'restored'] as const;

function eventsOf({ run, exitCode, resources }: RunReport): Outcome['events'] {
  const own = resources.map(({ resource, outcome, counts, seconds, openRejects }) => ({
    event: 'resource',
    message: `${resource}: ${outcome}`,
    failed: outcome === 'failed' || outcome === 'skipped',
    ...{ run, resource, outcome, counts, seconds, openRejects },
  }));
  const whole = {
    event: 'run',
    message: `the run ended with exit code ${exitCode}`,
    failed: exitCode > 0,
    run,
    exitCode,
  };
  return run || own.length ? [...own, whole] : [];
}

function modelsTable(resources: RunReport['resources']): string {
  const rows = resources.flatMap(({ resource, model, outcome, seconds }) =>
    model ? [[resource, model.kind, model.rows, outcome === 'built' ? `${seconds.toFixed(1)}s` : outcome]] : [],
  );
  return rows.length ? table(['model', 'kind', 'rows', 'time'], rows, [false, false, true, true]) : '';
}

function resourcesTable(resources: RunReport['resources']): string {
  const counts = [...ALWAYS, ...WHEN_ANY.filter((name) => resources.some((report) => report.counts[name]))];
  const rows = resources
    .filter(({ model }) => !model)
    .map(({ resource, outcome, seconds, ...report }) => [
      resource,
      ...counts.map((name) => report.counts[name]),
      ['unchanged', 'failed', 'interrupted'].includes(outcome) ? outcome : `${seconds.toFixed(1)}s`,
    ]);
  const header = ['resource', ...counts, 'time'];
  const alignRight = header.map((_, index) => index > 0);
  return rows.length ? table(header, rows, alignRight) : '';
}

export function runOutcome(run: RunReport): Outcome {
  const { resources, published, dryRun } = run;
  const rejects = resources
    .filter(({ openRejects }) => openRejects)
    .map(
      ({ resource, openRejects }) =>
        `${resource}: ${counted(openRejects, 'rejected row')} not in the table; see \`das rejects ${resource}\``,
    );
  const failedChecks = resources.flatMap(({ resource, checks }) =>
    checks
      .filter(({ passed, severity }) => passed === false && severity === 'warning')
      .map(({ name, detail, place }) => ({
        whole: `${resource}: ${name}: ${detail} (${place})`,
        discreet: `${resource}: the check ${name} failed (${place})`,
      })),
  );
  const text = [resourcesTable(resources), modelsTable(resources), publishedText(published)]
    .filter(Boolean)
    .join('\n\n');
  const notes = [
    ...rejects,
    ...publishedNotes(published),
    ...(dryRun ? ['this was a dry run, and nothing was kept'] : []),
  ];
  return { ...reported(run, text, notes), warnings: [...failedChecks, ...run.warnings], events: eventsOf(run) };
}
