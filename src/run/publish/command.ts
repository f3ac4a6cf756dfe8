import { didYouMean } from '../../model/names.ts';
import { failure, interruption } from '../../model/problem.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { type Begin, recorded } from '../recorded.ts';
import { Reporter, type RunReport } from '../report.ts';
import type { RunOptions } from '../run.ts';
import { withZone } from '../zone.ts';
import { type Choice, selectorMatches } from './items.ts';
import { publishStage } from './stage.ts';

export interface PublishOptions extends Pick<RunOptions, 'dryRun' | 'signal' | 'onProgress' | 'wait' | 'alerts'> {
  /** Entries by their `name`, or tables as `tables` names them, with globs. None means everything. */
  selectors?: readonly string[];
}

export function publishNow(workspace: Workspace, options: PublishOptions): Promise<RunReport> {
  const { selectors = [] } = options;
  const perform = async (begin: Begin) => {
    if (workspace.publications.length === 0)
      throw failure('badSetting', 'das.yaml has no publish list', { help: 'add an entry with `to` and `tables`' });
    const reporter = new Reporter();
    await begin(reporter);
    const [unmatched, known] = [new Set(selectors), new Set<string>()];
    const isChosen: Choice = (publication, table) => {
      known.add(publication.name).add(table.source);
      const matching = selectors.filter((selector) => selectorMatches(selector, publication, table));
      for (const selector of matching) unmatched.delete(selector);
      return selectors.length === 0 || matching.length > 0;
    };
    await withZone(workspace, options, (zone) => {
      reporter.enter('publish');
      return publishStage({ workspace, zone, reporter, options }, isChosen);
    });
    if (options.signal?.aborted) reporter.caught([], interruption());
    else if (known.size > 0)
      for (const selector of unmatched) {
        const help = didYouMean(selector, [...known]);
        reporter.caught([], failure('unknownSelector', `nothing under publish matches ${selector}`, { help }));
      }
    return reporter.finish(options.dryRun ?? false);
  };
  return recorded(workspace, 'publish', options, perform);
}
