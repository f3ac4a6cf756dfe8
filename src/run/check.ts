import { prepareLedger } from '../promote/ledger.ts';
import type { Workspace } from '../workspace/settings.ts';
import { checkStage } from './check-stage.ts';
import { splitSelectors, transforming } from './models.ts';
import { runStages } from './pipeline.ts';
import type { RunReport } from './report.ts';
import type { RunOptions } from './run.ts';
import { withWarehouse } from './warehouse.ts';

export interface CheckOptions extends Pick<RunOptions, 'selectors' | 'signal' | 'onProgress' | 'wait' | 'alerts'> {
  /** A failed warning counts as an error. */
  strict?: boolean;
}

/** Runs the contracts' checks on the tables as they are. It contacts no source. */
export async function check(workspace: Workspace, options: CheckOptions = {}): Promise<RunReport> {
  const { ofResources, ofModels } = splitSelectors(workspace, options.selectors);
  if (!ofResources) return (await transforming()).checkOnlyModels(workspace, options);
  return runStages(
    workspace,
    { ...options, selectors: ofResources },
    async (run, contracts) => {
      run.reporter.enter('check');
      await withWarehouse(run, run.zone.database, contracts, async (warehouse) => {
        await prepareLedger(warehouse);
        await checkStage(run, warehouse, contracts, { strict: options.strict, needsLoad: true });
      });
      if (ofModels) await (await transforming()).checkModelsToo(run, { ...options, selectors: ofModels });
    },
    { command: 'check' },
  );
}
