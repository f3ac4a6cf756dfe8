import { chooseFiles } from '../landing/choose-files.ts';
import { Journal } from '../landing/journal.ts';
import { startingPoint } from '../landing/land.ts';
import type { Contract } from '../model/contract.ts';
import { grouped } from '../model/names.ts';
import type { Store } from '../model/store.ts';
import type { Workspace } from '../workspace/settings.ts';
import { expectedSeconds, knownRows } from './expectation.ts';
import { landOptions } from './land-stage.ts';
import { type Findings, findings } from './report.ts';
import { selectResources, type Visit, visitResources } from './resources.ts';
import type { RunOptions } from './run.ts';
import { withLanding } from './stores.ts';

const LARGE_ROWS = 100_000;

export interface ResourcePlan {
  /** `changes` is a read from the watermark. */
  reads: 'all' | 'changes' | 'files';
  /** In the whole resource: the source's estimate, or else what the last loads left. */
  rows?: number;
  bytes?: number;
  columns: number;
  /** Those that a killed run landed, or files that need no reading. */
  slicesDone: number;
  /** Absent where only reading can tell. */
  slicesToDo?: number;
  watermark?: string;
  /** To land and promote it, judging by earlier runs. */
  expectedSeconds?: number;
  warnings: string[];
}

export type PlanOptions = Omit<RunOptions, 'dryRun' | 'allowMassDelete'>;
export type PlanReport = Findings<ResourcePlan>;

/** Tells what an ingest would do now. It reads no rows, writes nothing and takes no lock. */
export async function plan(workspace: Workspace, options: PlanOptions = {}): Promise<PlanReport> {
  const { contracts, ...selected } = await selectResources(workspace, options.selectors);
  const job = { workspace, options, ...selected };
  const found = new Map<string, ResourcePlan>();
  const planOne = async (store: Store, visit: Visit) => {
    const { contract, source, isFiles } = visit;
    const journal = await Journal.open(store, contract);
    const start = await startingPoint(contract, source, journal, landOptions(job, contracts));
    const { watermark, fates, unfinished } = start;
    const estimate = await source.estimate?.({ contract, watermark, fates, unfinished: unfinished?.plan.slices });
    const landed = unfinished?.receipts.filter((receipt) => receipt !== undefined) ?? [];
    const total = estimate ? estimate.slices : (unfinished?.plan ?? start.latest?.manifest)?.slices.length;
    const done = estimate?.startsAfresh ? 0 : landed.length;
    const slices = isFiles
      ? await countFiles(visit, journal, start, options.fullRefresh ?? false)
      : { slicesDone: done, slicesToDo: total === undefined ? undefined : total - done };
    const rows = estimate?.rows ?? knownRows(journal.loads);
    const reads = isFiles ? 'files' : watermark === undefined ? 'all' : 'changes';
    found.set(contract.id, {
      reads,
      rows,
      bytes: estimate?.bytes,
      columns: contract.columns.length,
      ...slices,
      watermark: contract.cursor?.column.classified ? watermark && '(hidden)' : watermark,
      expectedSeconds: expectedSeconds(journal.loads, landed, { reads, rows, ...slices }),
      warnings: warnings(contract, isFiles, rows),
    });
  };
  await withLanding(workspace, (store) => visitResources(job, contracts, (visit) => planOne(store, visit)), options);
  return findings(selected.reporter.finish(false), found);
}

type Start = Awaited<ReturnType<typeof startingPoint>>;

async function countFiles({ contract, source }: Visit, { loads }: Journal, start: Start, fullRefresh: boolean) {
  const offer = await source.plan({ contract, fates: start.fates });
  await offer.close?.();
  const { intents } = chooseFiles(contract, { loads, offer, request: start.request, fullRefresh });
  const landed = new Set(start.unfinished?.receipts.map((receipt) => receipt?.digest));
  const slicesToDo = intents.flatMap(({ slices }) => slices).filter(({ digest }) => !landed.has(digest)).length;
  return { slicesDone: offer.slices.length - slicesToDo, slicesToDo };
}

function warnings({ key, cursor, checksum }: Contract, isFiles: boolean, rows = 0): string[] {
  if (rows < LARGE_ROWS) return [];
  const size = `about ${grouped(rows)} rows`;
  return [
    ...(key.length
      ? []
      : [
          `${size} and no key, so a changed row counts as deleted and new; set primaryKey: true on what identifies a row`,
        ]),
    ...(cursor || checksum || isFiles
      ? []
      : [`${size} and no cursor, so every run reads them all; set das.cursor if every change sets some column`]),
  ];
}
