import { ruleOf } from '../../../generators/catalog/facts.ts';
import type { Relation } from '../../../generators/relations.ts';
import { counted, grouped } from '../../model/names.ts';
import { statusOfSources } from '../../run/status.ts';
import type { Catalog } from '../catalog.ts';
import { checkHistories } from '../check-results.ts';
import { glance } from '../glance.ts';
import { classifiedNames, hidesObserved } from '../hidden.ts';
import { type Content, html } from '../html/html.ts';
import type { Page } from '../html/layout.ts';
import { ago, badge, code, nothing, notice, table, toneOf } from '../html/parts.ts';
import { modelChecks } from './model-checks.ts';
import { subjectLink, tabOrPage } from './subjects.ts';
import { HIDDEN } from './values.ts';

const MOST_CHECKS = 500;
const ORDER = ['failed', 'skipped', 'unknown', 'passed'];
const wordFor = (passed: boolean | null | undefined) =>
  passed === undefined ? 'unknown' : passed === null ? 'skipped' : passed ? 'passed' : 'failed';

function strip(passes: (boolean | null)[]) {
  const words = passes.map(wordFor).reverse();
  return html`<span class="strip" role="img" aria-label="${words.join(', ')}">${words.map((word) => html`<i class="${toneOf(word)}"></i>`)}</span>`;
}

/** While the warehouse cannot be read, the landing zone still tells which checks fail. */
export async function checksPage(catalog: Catalog, relation?: Relation): Promise<Page> {
  const { workspace } = catalog;
  const page = (...body: Content[]): Page => tabOrPage(relation, 'Checks', body);
  const all = [...catalog.contracts.values()];
  const contracts = (relation ? [relation.contract] : all.filter(({ retired }) => !retired)).filter(
    ({ checks }) => checks.length > 0,
  );
  const ofModels = !relation && (await modelChecks(catalog));
  if (contracts.length === 0)
    return page(
      ofModels || nothing('No contract here has a quality rule, a unique column, a relationship or a latency.'),
    );

  const sources = catalog.sources.map((source) => ({
    ...source,
    resources: source.resources.filter(({ contract }) => contract && contracts.includes(contract)),
  }));
  const failing = new Map((await statusOfSources(workspace, sources)).map((one) => [one.resource, one.failedChecks]));
  const { found, obstacle } = await glance(workspace, (patience) =>
    checkHistories(workspace, relation?.contract, patience),
  );
  const results = contracts
    .flatMap((contract) =>
      contract.checks.map((check) => {
        const past = found?.(contract, check);
        const fails = failing.get(contract.id)?.some(({ name }) => name === check.name);
        return { contract, check, past, word: wordFor(past ? past.passes[0] : fails ? false : undefined) };
      }),
    )
    .sort((a, b) => ORDER.indexOf(a.word) - ORDER.indexOf(b.word));
  const names = classifiedNames(all);
  const rows = results
    .slice(0, relation ? undefined : MOST_CHECKS)
    .map(({ contract, check, past, word }) => [
      badge(word),
      subjectLink(catalog, contract.id, 'checks'),
      check.name,
      code(ruleOf(check)),
      check.severity,
      past?.observed && (hidesObserved(check, contract, names) ? HIDDEN : past.observed),
      past && strip(past.passes),
      past && ago(past.checkedAt),
    ]);
  const failed = results.filter(({ word }) => word === 'failed').length;
  return page(
    html`<p class="lead">${grouped(failed)} of ${counted(results.length, 'check')} failed.
      ${rows.length < results.length && `These are the first ${rows.length}; each table's page has all of its own.`}</p>`,
    obstacle && notice('info', obstacle),
    table(
      'Checks',
      ['Result', 'Resource', 'Check', 'Rule', 'Severity', '#Observed', 'Latest results', 'Checked'],
      rows,
    ),
    ofModels,
  );
}
