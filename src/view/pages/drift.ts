import { CODES } from '../../model/problem.ts';
import { history } from '../../run/history.ts';
import { statusOfSources } from '../../run/status.ts';
import type { Catalog } from '../catalog.ts';
import { newFields } from '../drift.ts';
import { html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { runAddress } from '../html/links.ts';
import { badge, code, link, nothing, notice, prose, section, table, time } from '../html/parts.ts';
import { subjectLink } from './subjects.ts';

const SEARCHED_RUNS = 400;

export async function driftPage(catalog: Catalog): Promise<Page> {
  const { workspace, sources } = catalog;
  // A run that ended well met no new field.
  const doubtful = (['warning', 'failed', 'interrupted'] as const).map((outcome) =>
    history(workspace, { outcome, limit: SEARCHED_RUNS }),
  );
  const [statuses, ...runs] = await Promise.all([statusOfSources(workspace, sources), ...doubtful]);
  const lost = statuses.flatMap(({ problems }) => problems.filter((problem) => problem.code === CODES.missingField));
  const rows = newFields(
    catalog,
    runs.flat().sort((a, b) => (a.id < b.id ? 1 : -1)),
  ).map(({ contract, field, run, state }) => [
    subjectLink(catalog, contract.id),
    code(field),
    link(runAddress(run.id), time(run.startedAt)),
    badge(state),
  ]);
  const advice =
    'A new field lands, and is not promoted. `das contract bootstrap <source> --update` adds it to the contract.';
  return {
    title: 'Drift',
    section: 'Drift',
    body: [
      html`<h1>Drift</h1>`,
      lost.length > 0 &&
        section(
          'Fields that are gone',
          lost.map((problem) => notice('bad', problem)),
        ),
      rows.length > 0 &&
        section(
          'New fields',
          html`<p class="lead">${prose(advice)}</p>`,
          table('New fields', ['Resource', 'Field', 'First seen (UTC)', 'Now'], rows),
        ),
      lost.length + rows.length === 0 && nothing('No source has gained or lost a field.'),
    ],
  };
}
