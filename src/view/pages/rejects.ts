import type { Relation } from '../../../generators/relations.ts';
import { counted } from '../../model/names.ts';
import { rejectsOf } from '../../run/inspect.ts';
import type { Catalog } from '../catalog.ts';
import { glance } from '../glance.ts';
import { shownReject } from '../hidden.ts';
import { type Content, html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { address, tableAddress } from '../html/links.ts';
import { link, muted, nothing, notice, prose, table } from '../html/parts.ts';
import { subjectLink, tabOrPage } from './subjects.ts';
import { HIDDEN, shownValue } from './values.ts';

const MOST_REJECTS = 500;
const MOST_CHARACTERS = 200;

export async function rejectsPage(catalog: Catalog, asked: URLSearchParams, relation?: Relation): Promise<Page> {
  const { workspace, sources, contracts } = catalog;
  const page = (...body: Content[]): Page => tabOrPage(relation, 'Rejects', body, 'Rejected rows');
  const all = asked.has('all');
  // A contract that cannot be read cannot say what is classified.
  const readable = relation ? [relation.contract] : [...contracts.values()];
  const { found, obstacle } = await glance(workspace, (patience) =>
    rejectsOf(workspace, readable, { ...patience, all, limit: MOST_REJECTS }),
  );
  if (obstacle) return page(notice('info', obstacle));

  const rows = found.rejects.flatMap((reject) => {
    const contract = contracts.get(reject.resource);
    if (!contract) return [];
    const type = sources.find(({ name }) => name === contract.source)?.definition?.context.settings.type;
    const { key, value, slice } = shownReject(reject, contract, type === 'filesystem');
    const cell = (text: string | null | undefined) =>
      text !== undefined && (text === null ? HIDDEN : shownValue(text, MOST_CHARACTERS));
    const state = reject.resolvedBy === null ? 'open' : muted(`resolved by load ${reject.resolvedBy}`);
    const place = [slice ?? 'row', `:${reject.position}`];
    return [
      [
        subjectLink(catalog, contract.id, 'rejects'),
        reject.load,
        place,
        cell(key),
        reject.column,
        cell(value),
        reject.reason,
        state,
      ],
    ];
  });
  const path = relation ? tableAddress(relation, 'rejects') : '/rejects';
  const other = all ? link(path, 'Show only the open ones') : link(address(path, { all: 1 }), 'Show resolved ones too');
  const more =
    found.total > rows.length && prose(` These are the first ${rows.length}; \`das rejects --limit\` lists more.`);
  return page(
    html`<p class="lead">${counted(found.total, all ? 'rejected row' : 'open rejected row')}.${more} ${other}</p>`,
    rows.length
      ? table('Rejected rows', ['Resource', '#Load', 'Place', 'Key', 'Column', 'Value', 'Reason', 'State'], rows)
      : nothing(prose('Rows come here when they break a contract that has `das.on_error: dead_letter`.')),
  );
}
