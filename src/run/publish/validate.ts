import { type Problem, problemsOf } from '../../model/problem.ts';
import { parentsOf } from '../../publish/groups.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { itemsOf } from './items.ts';
import { publishables } from './offers.ts';

/** What is wrong with the names under `publish`. It opens neither the warehouse nor a target. */
export async function publishProblems(workspace: Workspace): Promise<Problem[]> {
  const [all, taken] = [await publishables(workspace), new Map<string, string>()];
  const problems: Problem[] = [];
  const fail = (error: unknown, place: string) => problems.push(...problemsOf(error).map((one) => ({ ...one, place })));
  for (const publication of workspace.publications) {
    const offers = itemsOf(publication, all, taken, fail).map(({ offer }) => offer);
    for (const offer of offers) {
      try {
        parentsOf(offer, offers);
      } catch (error) {
        fail(error, offer.setting.place);
      }
    }
  }
  return problems;
}
