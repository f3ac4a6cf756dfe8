import type { Relation } from '../../../generators/relations.ts';
import { literalGlob } from '../../model/glob.ts';
import { COUNTS, sumCounts } from '../../model/load.ts';
import { abridged, counted } from '../../model/names.ts';
import {
  COMMANDS,
  type RecordedResource,
  RUN_OUTCOMES,
  type RunRecord,
  secondsOf,
  TRIGGERS,
} from '../../model/run-record.ts';
import { duration, shownTime } from '../../model/time-text.ts';
import { history } from '../../run/history.ts';
import type { Catalog } from '../catalog.ts';
import { runCharts, shareOf } from '../html/charts.ts';
import { html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { address, runAddress, tableAddress } from '../html/links.ts';
import { badge, choice, facts, form, link, nothing, notice, section, table, time } from '../html/parts.ts';
import { subjectLink, tabOrPage } from './subjects.ts';

const PAGE_RUNS = 60;
const SHOWN_COUNTS = ['landed', 'new', 'changed', 'deleted', 'rejected'] as const;
const heading = (name: string) => `#${name.charAt(0).toUpperCase()}${name.slice(1)}`;

function doubtsOf({ failedChecks = [], drift, openRejects }: RecordedResource): string[] {
  return [
    failedChecks.length > 0 &&
      `failed checks: ${abridged(
        failedChecks.map(({ name }) => name),
        3,
      )}`,
    drift.length > 0 && `new fields: ${abridged(drift, 3)}`,
    openRejects > 0 && counted(openRejects, 'rejected row'),
  ].filter((doubt) => doubt !== false);
}

function troubleOf({ resources, problems }: RunRecord): string {
  const named = (say: (one: RecordedResource) => string | undefined) =>
    resources.flatMap((one) => (say(one) ? `${one.resource}: ${say(one)}` : []));
  const failures = [...problems.map(({ message }) => message), ...named((one) => one.problems[0]?.message)];
  return abridged([...failures, ...named((one) => doubtsOf(one)[0])], 1);
}

/** The timeline of the workspace, or of one table's resource. */
export async function runsPage({ workspace }: Catalog, asked: URLSearchParams, relation?: Relation): Promise<Page> {
  const path = relation ? tableAddress(relation, 'runs') : '/runs';
  const triggers = [...TRIGGERS, ...COMMANDS];
  const filter = {
    outcome: RUN_OUTCOMES.find((one) => one === asked.get('outcome')),
    trigger: triggers.find((one) => one === asked.get('trigger')),
  };
  const selectors = relation && [literalGlob(relation.contract.id)];
  const found = await history(workspace, {
    ...filter,
    selectors,
    until: asked.get('until') ?? undefined,
    limit: PAGE_RUNS + 1,
  });
  const [runs, older] = [found.slice(0, PAGE_RUNS), found[PAGE_RUNS]];
  const rows = runs.map((run) => {
    const { outcome, seconds } = shareOf(run, Boolean(relation));
    const counts = sumCounts(run.resources.map((resource) => resource.counts));
    return [
      link(runAddress(run.id), time(run.startedAt)),
      badge(outcome),
      run.command,
      run.trigger,
      outcome !== 'running' && duration(seconds),
      ...SHOWN_COUNTS.map((name) => run.exitCode !== undefined && counts[name]),
      troubleOf(run),
    ];
  });
  const header = ['Started (UTC)', 'Outcome', 'Command', 'Trigger', '#Time', ...SHOWN_COUNTS.map(heading), 'Trouble'];
  const body = [
    form(
      path,
      'Filter',
      choice('Outcome', 'outcome', RUN_OUTCOMES, filter.outcome, 'any'),
      choice('Trigger or command', 'trigger', triggers, filter.trigger, 'any'),
    ),
    runCharts(runs, Boolean(relation)),
    rows.length ? table('Runs', header, rows) : nothing('No run matches.'),
    older && html`<p>${link(address(path, { ...filter, until: older.id }), 'Older runs →')}</p>`,
  ];
  return tabOrPage(relation, 'Runs', body);
}

export async function runPage(catalog: Catalog, id: string): Promise<Page | undefined> {
  const [run] = await history(catalog.workspace, { until: id, limit: 1 });
  if (run?.id !== id) return undefined;
  const { command, shard, outcome, resources, exitCode } = run;
  const title = `das ${command}${shard ? ` --shard ${shard}` : ''}, ${shownTime(run.startedAt)} UTC`;
  const rows = resources
    .toSorted(
      (a, b) => b.problems.length - a.problems.length || Number(a.outcome === 'ok') - Number(b.outcome === 'ok'),
    )
    .map((one) => [
      subjectLink(catalog, one.resource, 'runs'),
      badge(one.outcome),
      duration(one.seconds),
      ...COUNTS.map((name) => one.counts[name]),
      [...one.problems.map(({ code, message }) => `${message} [${code}]`), ...doubtsOf(one)].join('; '),
    ]);
  return {
    title,
    section: 'Runs',
    body: [
      html`<h1>${title} ${badge(outcome)}</h1>`,
      facts([
        [
          exitCode === undefined ? 'Last sign of life' : 'Took',
          exitCode === undefined ? time(run.endedAt) : duration(secondsOf(run)),
        ],
        ['Exit code', exitCode ?? 'none'],
        ['Trigger', run.trigger],
        ['Stages', run.stages.join(', ') || 'none'],
        ['Process', `${run.pid} on ${run.host}`],
      ]),
      run.problems.map((problem) => notice('bad', problem)),
      rows.length > 0 &&
        section(
          'Resources',
          table('Resources', ['Resource', 'Outcome', '#Time', ...COUNTS.map(heading), 'Trouble'], rows),
        ),
    ],
  };
}
