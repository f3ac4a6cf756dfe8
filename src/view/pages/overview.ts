import { abridged, counted, grouped } from '../../model/names.ts';
import { type RunRecord, secondsOf } from '../../model/run-record.ts';
import { duration } from '../../model/time-text.ts';
import { history } from '../../run/history.ts';
import { timetableOf } from '../../run/schedule/timetable.ts';
import { type ResourceStatus, statusOfSources } from '../../run/status.ts';
import type { Catalog } from '../catalog.ts';
import { byCause, type Concern, driftConcerns, otherConcerns, resourceConcerns } from '../concerns.ts';
import { newFields } from '../drift.ts';
import { runCharts } from '../html/charts.ts';
import { html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { runAddress } from '../html/links.ts';
import { ago, badge, link, muted, notice, prose, section, table, time } from '../html/parts.ts';
import { subjectLink } from './subjects.ts';

const CHARTED_RUNS = 30;
/** What came on Friday night is still news on Monday. */
const NEWS_MS = 3 * 86_400_000;
const OPEN_CAUSES = 6;

export async function overview(catalog: Catalog): Promise<Page> {
  const { workspace, sources } = catalog;
  const [statuses, turns, runs, lately] = await Promise.all([
    statusOfSources(workspace, sources),
    timetableOf(workspace, sources),
    history(workspace, { limit: CHARTED_RUNS }),
    history(workspace, { since: new Date(Date.now() - NEWS_MS), limit: 300 }),
  ]);
  const turnOf = new Map(turns.map((turn) => [turn.resource, turn]));
  const concerns = [
    ...statuses.flatMap((status) => resourceConcerns(catalog, status, turnOf.get(status.resource))),
    ...otherConcerns(catalog, runs),
    ...driftConcerns(newFields(catalog, lately)),
  ];
  const subjects = (tone: Concern['tone']) =>
    new Set(concerns.filter((one) => one.tone === tone).map(({ subject }) => subject));
  const [failing, doubtful] = [subjects('bad'), subjects('warn')];
  const rank = ({ resource }: ResourceStatus) => (failing.has(resource) ? 0 : doubtful.has(resource) ? 1 : 2);
  const causes = byCause(concerns);
  const failures = causes.filter(([{ tone }]) => tone === 'bad').length;
  const active = statuses.filter(({ state }) => state !== 'retired').length;
  const [tone, verdict] = verdictOf(failures, causes.length - failures, active);
  const notices = causes.map(([first, ...rest]) => {
    const others =
      rest.length > 0 &&
      `, ${abridged(
        rest.map(({ subject }) => subject),
        2,
      )}`;
    return notice(first.tone, first, [subjectLink(catalog, first.subject, first.tab), others]);
  });
  const rows = statuses
    .toSorted((a, b) => rank(a) - rank(b))
    .map((status) => {
      const { resource, state, running, freshAt, lastRun, counts, openRejects, failedChecks } = status;
      const nextAt = turnOf.get(resource)?.nextAt;
      return [
        subjectLink(catalog, resource),
        badge(
          running
            ? 'running'
            : rank(status) === 0 && state !== 'invalid'
              ? 'failed'
              : state !== 'promoted'
                ? state
                : rank(status) === 1
                  ? 'warning'
                  : 'ok',
        ),
        freshAt ? ago(freshAt) : muted('never'),
        lastRun && link(runAddress(lastRun.id), time(lastRun.startedAt)),
        nextAt && time(nextAt),
        ...[counts?.new, counts?.changed, counts?.deleted, openRejects, failedChecks.length],
      ];
    });
  const header = [
    'Resource',
    'State',
    'Last read',
    'Last run (UTC)',
    'Next (UTC)',
    '#New',
    '#Changed',
    '#Deleted',
    '#Rejects',
    '#Failed checks',
  ];
  const well = statuses.filter((status) => status.state !== 'retired' && rank(status) === 2).length;
  return {
    title: verdict,
    section: 'Overview',
    body: html`<div class="verdict ${tone}">
        <h1>${verdict}</h1>
        <p>${active ? `${grouped(well)} of ${counted(active, 'resource')} in order.` : prose('Write them with `das contract bootstrap <source>`.')} ${lastWords(runs)}</p>
      </div>
      ${notices.slice(0, OPEN_CAUSES)}
      ${notices.length > OPEN_CAUSES && html`<details><summary>${notices.length - OPEN_CAUSES} more</summary>${notices.slice(OPEN_CAUSES)}</details>`}
      ${runCharts(runs)}
      ${rows.length > 0 && section(['Resources ', muted('with the rows of their latest load')], table('Resources', header, rows))}`,
  };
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
