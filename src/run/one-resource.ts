import type { Contract } from '../model/contract.ts';
import { type DasError, throwIfAny } from '../model/problem.ts';
import type { Workspace } from '../workspace/settings.ts';
import { selectChecked } from './sources.ts';

/** The contract of the one resource that a selector names. Its source need not be in order, as it is not contacted. */
export async function oneResource(workspace: Workspace, selector: string, usage: DasError): Promise<Contract> {
  const [entry, another] = (await selectChecked(workspace, [selector])).flatMap(({ resources }) => resources);
  if (!entry || another) throw usage;
  throwIfAny(entry.problems);
  if (!entry.contract) throw usage;
  return entry.contract;
}
