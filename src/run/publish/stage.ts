import { abridged } from '../../model/names.ts';
import { CODES, DasError, failure, problemsOf, throwIfAny } from '../../model/problem.ts';
import { type Publication, type PublishedTable, subjectOf } from '../../model/publication.ts';
import type { PublishContext } from '../../model/publisher.ts';
import type { Warehouse } from '../../model/warehouse.ts';
import { prepareLedger } from '../../promote/ledger.ts';
import { publishEntry } from '../../publish/entry.ts';
import { publisherAdapter } from '../../registry.ts';
import { scratchFolder } from '../../stores/scratch-folder.ts';
import { redactor } from '../../workspace/secrets.ts';
import type { Run } from '../run.ts';
import { openStore } from '../stores.ts';
import { whenFree } from '../wait.ts';
import { memoryBudget, targetOf } from '../warehouse.ts';
import { type Choice, choose, itemsOf, type Listed } from './items.ts';
import { publishables } from './offers.ts';
import type { Publishable } from './publishable.ts';

/** Publishes the chosen tables of every entry. One that fails stops only those that go together with it. */
export async function publishStage(run: Run, isChosen: Choice): Promise<void> {
  const { workspace, reporter, options } = run;
  let warehouse: Warehouse | undefined;
  try {
    const { target, context } = await targetOf(workspace, options);
    if (!(await target.exists(context)))
      throw failure('targetFailed', 'there is no warehouse to publish from', { help: 'run `das ingest` first' });
    warehouse = await whenFree(() => target.open({ ...context, dryRun: options.dryRun }), options);
    if (!options.dryRun) await prepareLedger(warehouse);
    const all = await publishables(workspace);
    const taken = new Map<string, string>();
    for (const publication of workspace.publications)
      if (!options.signal?.aborted) await publishTo(run, warehouse, publication, { all, taken, isChosen });
  } catch (error) {
    if (!options.signal?.aborted) reporter.caught([], error);
  } finally {
    await warehouse?.close();
  }
}

interface Scope {
  all: Publishable[];
  taken: Map<string, string>;
  isChosen: Choice;
}

async function publishTo(run: Run, warehouse: Warehouse, publication: Publication, { all, taken, isChosen }: Scope) {
  const { workspace, reporter, options } = run;
  const redact = redactor(publication.secrets);
  const tell = (error: unknown, place: string, reports: PublishedTable[] = [], subject = publication.name) => {
    const told = placed(error, subject, place, redact);
    reporter.caught([], told);
    for (const report of reports) Object.assign(report, { outcome: 'failed', problems: problemsOf(told) });
    return problemsOf(told);
  };
  let isWhole = true;
  const items = itemsOf(publication, all, taken, (error, place) => {
    isWhole = false;
    tell(error, place);
  });
  const selected = items.filter(({ found }) => isChosen(publication, found));
  if (selected.length === 0) return;
  const publisher = await publisherAdapter(publication.type);
  choose(items, selected, publisher.isOneFile ?? false);
  for (const item of items) item.offer.skipped = item.isChosen ? obstacleOf(run, item) : 'it is not selected';
  const chosen = items.filter((item) => item.isChosen);
  for (const { offer, report } of chosen) if (offer.skipped) report.notices.push(`skipped, as ${offer.skipped}`);
  reporter.published.push(...chosen.map(({ report }) => report));
  if (chosen.every(({ offer }) => offer.skipped) || (publisher.isOneFile && !isWhole)) return;

  const scratch = scratchFolder();
  const { signal, onProgress, dryRun = false, wait = 60 } = options;
  const { credentials } = publication;
  const context: PublishContext = {
    ...{ publication, engine: warehouse, root: workspace.root, scratch: scratch.path, dryRun, wait, signal, redact },
    openStore: (url) =>
      openStore({ url, credentials, environment: workspace.environment, signal, onProgress }, 'the published files'),
  };
  try {
    throwIfAny(publication.unset);
    await publishEntry(
      {
        ...{ context, warehouse, publisher, budget: memoryBudget },
        open: () => whenFree(() => publisher.open(context), options),
        begin: (item) => onProgress?.({ type: 'publish', resource: subjectOf(item.report) }),
        note: (notice) => reporter.note(`${publication.name}: ${notice}`),
        fail: (error, { offer, report }) => tell(error, offer.setting.place, [report], subjectOf(report)),
        doubt(error, place, doubted) {
          const problems = tell(error, place);
          for (const { report } of doubted) report.problems.push(...problems);
        },
      },
      items,
    );
  } catch (error) {
    const waiting = chosen.map(({ report }) => report).filter((one) => one.outcome === 'skipped' && !one.notices[0]);
    if (!signal?.aborted) tell(error, publication.place, waiting);
  } finally {
    scratch.remove();
  }
}

function obstacleOf({ reporter }: Run, { found }: Listed): string | undefined {
  const failed = found.needs.filter((id) => reporter.resources.includes(id) && reporter.of(id).problems.length > 0);
  const causes = failed.filter((id) => reporter.of(id).problems[0]?.code !== CODES.skipped);
  return failed.length > 0 ? `${abridged(causes.length ? causes : failed)} failed` : undefined;
}

/** Every problem says what it is about and where das.yaml has that, and holds no secret. */
function placed(error: unknown, subject: string, place: string, redact: (text: string) => string): unknown {
  const [first, ...rest] = problemsOf(error).map((one) => {
    if (one.code === CODES.interrupted) return one;
    const isOwn = one.place === undefined || one.code === CODES.missingVariable;
    const details = [...(isOwn ? [] : [`in ${one.place}`]), ...(one.details ?? [])].map(redact);
    const message = redact(`${subject}: ${one.message}`);
    return { ...one, message, place: (isOwn && one.place) || place, details: details.length ? details : undefined };
  });
  return first ? new DasError([first, ...rest], error) : error;
}
