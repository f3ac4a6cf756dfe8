import { Journal } from '../landing/journal.ts';
import type { Contract } from '../model/contract.ts';
import { counted, schemaName } from '../model/names.ts';
import { type Problem, problem } from '../model/problem.ts';
import { prepareLedger } from '../promote/ledger.ts';
import { type Verification, verifyResource } from '../promote/verify-resource.ts';
import type { Workspace } from '../workspace/settings.ts';
import { landOptions, landPatiently } from './land-stage.ts';
import { runStages } from './pipeline.ts';
import { type Findings, findings } from './report.ts';
import { type Reading, visitResources } from './resources.ts';
import type { Run, RunOptions } from './run.ts';
import { whenFree } from './wait.ts';
import { memoryBudget, targetOf } from './warehouse.ts';

export type VerifyOptions = Omit<RunOptions, 'dryRun' | 'fullRefresh' | 'allowMassDelete'>;
export type VerifyReport = Findings<Verification>;

/** Reads the sources whole and compares them with `__current`. It works in a scratch folder, and keeps nothing. */
export async function verify(workspace: Workspace, options: VerifyOptions = {}): Promise<VerifyReport> {
  const found = new Map<string, Verification>();
  const report = await runStages(workspace, { ...options, dryRun: true }, async (run, contracts) =>
    compareAll(run, await readAll(run, contracts), found),
  );
  return findings(report, found);
}

async function readAll(run: Run & Reading, contracts: Contract[]): Promise<Contract[]> {
  const read = new Set<Contract>();
  await visitResources(run, contracts, async (visit) => {
    const { contract, report, isFiles } = visit;
    // The slices of a killed run are not what the source holds now.
    await (await Journal.open(run.zone.store, contract)).sweep();
    // A file is compared with its landed copy by digest, and an archived or forgotten one counts as it did.
    const { loads } = await landPatiently(run, visit, { ...landOptions(run, contracts), fullRefresh: !isFiles });
    if (loads.some(({ slices }) => slices.some(({ unconfirmed }) => unconfirmed)))
      report.notices.push('the source changed while it was read, so a row that seems extra may still be there');
    read.add(contract);
  });
  return contracts.filter((contract) => read.has(contract));
}

async function compareAll(run: Run, contracts: Contract[], found: Map<string, Verification>): Promise<void> {
  const { workspace, zone, reporter, options } = run;
  if (contracts.length === 0 || options.signal?.aborted) return;
  const { target, context } = await targetOf(workspace, options);
  const opened = await whenFree(() => target.openBeside(context, zone.scratchDatabase ?? ''), options).catch((error) =>
    reporter.caught(
      contracts.map(({ id }) => id),
      error,
    ),
  );
  if (!opened) return;
  const { warehouse, qualifyReal: real } = opened;
  try {
    await prepareLedger(warehouse);
    for (const contract of contracts) {
      if (options.signal?.aborted) return;
      await reporter.attempt(contract.id, async (report) => {
        options.onProgress?.({ type: 'compare', resource: contract.id });
        const schema = schemaName(workspace.prefix, contract.source);
        const scratch = { warehouse, contract, schema, history: await Journal.open(zone.store, contract) };
        const result = await warehouse.withinBudget(memoryBudget(contract), () => verifyResource(scratch, real));
        found.set(contract.id, result);
        if (contract.deletes === 'ignore' && result.extra > 0)
          report.notices.push(
            `${counted(result.extra, 'row')} that the source no longer has, kept by das.deletes: ignore`,
          );
        if (!result.matches) reporter.fail([contract.id], [mismatch(contract, result)]);
      });
    }
  } finally {
    await warehouse.close();
  }
}

const KINDS = {
  missing: 'only in the source',
  extra: 'only in the warehouse',
  changed: 'with other values',
  rejected: 'against the contract',
} as const;

function mismatch({ id, deletes, cursor, key }: Contract, result: Verification): Problem {
  const counts = (Object.keys(KINDS) as (keyof typeof KINDS)[])
    .filter((kind) => result[kind] > 0 && !(kind === 'extra' && deletes === 'ignore'))
    .map((kind) => `${counted(result[kind], 'row')} ${KINDS[kind]}`);
  const details = result.samples.map(
    ({ key: which, kind, columns }) => `${which}  ${KINDS[kind]}${columns.length ? `: ${columns.join(', ')}` : ''}`,
  );
  const help = [
    `if the source has changed since the last load, run \`das ingest ${id}\``,
    cursor && 'add --full-refresh for changes that did not set the cursor',
    `if the table was edited, run \`das rebuild ${id}\``,
  ];
  return problem('mismatch', `${id} differs from its source: ${counts.join(', ')}`, {
    details: key.length ? details : [...details, 'the contract has no key, so a changed row counts on both sides'],
    help: help.filter(Boolean).join('; '),
  });
}
