import { groupBy } from '../../../generators/relations.ts';
import { counted, grouped } from '../../model/names.ts';
import { type RunRecord, secondsOf } from '../../model/run-record.ts';
import { duration } from '../../model/time-text.ts';
import { history } from '../../run/history.ts';
import { type Appointment, timetableOf } from '../../run/schedule/timetable.ts';
import { type ResourceStatus, standingNow, statusOfSources } from '../../run/status.ts';
import { withLanding } from '../../run/stores.ts';
import type { Catalog } from '../catalog.ts';
import { byCause, type Concern, driftConcerns, resourceConcerns } from '../concerns.ts';
import { newFields } from '../drift.ts';
import { runCharts } from '../html/charts.ts';
import { html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { runAddress } from '../html/links.ts';
import { ago, badge, link, muted, notice, prose, section, table, time } from '../html/parts.ts';
import { otherConcerns } from '../other-concerns.ts';
import { subjectLink } from './subjects.ts';

const CHARTED_RUNS = 30;
/** What came on Friday night is still news on Monday. */
const NEWS_MS = 3 * 86_400_000;
const OPEN_CAUSES = 6;
const NAMED_SUBJECTS = 3;
const WORST_FIRST = ['invalid', 'failed', 'unfinished', 'waiting', 'empty', 'warning', 'running', 'ok', 'retired'];

export async function overview(catalog: Catalog): Promise<Page> {
  const { workspace, sources } = catalog;
  const [statuses, turns, { standing }, runs, lately] = await Promise.all([
    statusOfSources(workspace, sources),
    timetableOf(workspace, sources),
    withLanding(workspace, standingNow),
    history(workspace, { limit: CHARTED_RUNS }),
    history(workspace, { since: new Date(Date.now() - NEWS_MS), limit: 300 }),
  ]);
  const turnOf = new Map(turns.map((turn) => [turn.resource, turn]));
  const concerns = [
    ...statuses.flatMap((status) => resourceConcerns(catalog, status, turnOf.get(status.resource))),
    ...otherConcerns(catalog, standing, lately.length > runs.length ? lately : runs),
    ...driftConcerns(newFields(catalog, lately)),
  ];
  const causes = byCause(concerns);
  const failures = causes.filter(([{ tone }]) => tone === 'bad').length;
  const active = statuses.filter(({ state }) => state !== 'retired');
  const [tone, verdict] = verdictOf(failures, causes.length - failures, active.length);
  const notices = causes.map((cause) => {
    const [first] = cause;
    const named = cause
      .slice(0, NAMED_SUBJECTS)
      .map(({ subject, tab }, index) => [index > 0 && ', ', subjectLink(catalog, subject, tab)]);
    return notice(first.tone, first, [
      named,
      cause.length > named.length && ` and ${cause.length - named.length} more`,
    ]);
  });
  const concernsOf = groupBy(concerns, ({ subject }) => subject);
  const well = active.filter(({ resource }) => !concernsOf.has(resource)).length;
  const tally = active.length
    ? `${grouped(well)} of ${counted(active.length, 'resource')} in order.`
    : 'Write them with `das contract bootstrap <source>`.';
  const folded = notices.slice(OPEN_CAUSES);
  return {
    title: verdict,
    section: 'Overview',
    body: [
      html`<div class="verdict ${tone}"><h1>${verdict}</h1><p>${prose(tally)} ${lastWords(runs)}</p></div>`,
      notices.slice(0, OPEN_CAUSES),
      folded.length > 0 && html`<details><summary>${folded.length} more</summary>${folded}</details>`,
      runCharts(runs),
      statuses.length > 0 && resourcesSection(catalog, statuses, turnOf, concernsOf),
    ],
  };
}

function wordFor({ state, running }: ResourceStatus, concerns: Concern[] = []): string {
  if (running) return 'running';
  if (state !== 'promoted') return state;
  return concerns.some(({ tone }) => tone === 'bad') ? 'failed' : concerns.length ? 'warning' : 'ok';
}

function resourcesSection(
  catalog: Catalog,
  statuses: ResourceStatus[],
  turnOf: Map<string, Appointment>,
  concernsOf: Map<string, Concern[]>,
) {
  const isScheduled = [...turnOf.values()].some(({ nextAt }) => nextAt);
  const rows = statuses
    .map((status) => ({ ...status, word: wordFor(status, concernsOf.get(status.resource)) }))
    .sort((a, b) => WORST_FIRST.indexOf(a.word) - WORST_FIRST.indexOf(b.word))
    .map(({ resource, word, freshAt, lastRun, counts, openRejects, failedChecks }) => {
      const nextAt = turnOf.get(resource)?.nextAt;
      return [
        subjectLink(catalog, resource),
        badge(word),
        freshAt ? ago(freshAt) : muted('never'),
        lastRun && link(runAddress(lastRun.id), time(lastRun.startedAt)),
        ...(isScheduled ? [nextAt && time(nextAt)] : []),
        ...[counts?.new, counts?.changed, counts?.deleted, openRejects, failedChecks.length],
      ];
    });
  const times = ['Last read', 'Last run (UTC)', ...(isScheduled ? ['Next (UTC)'] : [])];
  const header = ['Resource', 'State', ...times, '#New', '#Changed', '#Deleted', '#Rejects', '#Failed checks'];
  return section(['Resources ', muted('with the rows of their latest load')], table('Resources', header, rows));
}

function verdictOf(failures: number, warnings: number, resources: number): [tone: string, verdict: string] {
  if (failures)
    return ['bad', `${counted(failures, 'failure')}${warnings ? ` and ${counted(warnings, 'warning')}` : ''}`];
  if (warnings) return ['warn', `No failure, ${counted(warnings, 'warning')}`];
  return resources ? ['good', 'All is well'] : ['plain', 'There are no contracts yet'];
}

function lastWords([run]: RunRecord[]) {
  if (!run) return 'No run is on record.';
  const named = link(runAddress(run.id), `das ${run.command}`);
  if (run.outcome === 'running') return html`${named} began ${ago(run.startedAt)}, and is running.`;
  return html`The last run, ${named}, began ${ago(run.startedAt)} and took ${duration(secondsOf(run))}.`;
}
