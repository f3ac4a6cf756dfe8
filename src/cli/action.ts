import { setMaxListeners } from 'node:events';
import type { Command } from 'commander';
import type * as Library from '../index.ts';
import type { Observer } from '../model/progress.ts';
import type { GlobalOptions } from './options.ts';
import { type Outcome, print, thrown } from './outcome.ts';
import { progressDisplay } from './progress.ts';

interface Invocation<Options> {
  das: typeof Library;
  workspace(): Library.Workspace;
  args: string[];
  options: Options & GlobalOptions & Observer;
  /** Takes the progress bar off the terminal. */
  clear(): void;
}

/** Wraps a command's work with what they all share. The library loads only now, which keeps `--help` quick. */
export function action<Options = object>(work: (invocation: Invocation<Options>) => Promise<Outcome> | Outcome) {
  return async function (this: Command): Promise<void> {
    const given = this.optsWithGlobals() as Options & GlobalOptions;
    const progress = progressDisplay(process.stderr, given.logFormat);
    const controller = new AbortController();
    // Every slice and request that is under way listens.
    setMaxListeners(0, controller.signal);
    // A second signal finds no handler, and ends the process at once.
    for (const signal of ['SIGINT', 'SIGTERM'])
      process.once(signal, () => controller.abort(new DOMException(signal, 'AbortError')));
    let outcome: Outcome;
    try {
      const das = await import('../index.ts');
      const options = { ...given, signal: controller.signal, onProgress: given.quiet ? undefined : progress.show };
      outcome = await work({
        das,
        workspace: () => das.openWorkspace(given.workspace),
        args: this.args,
        options,
        clear: progress.clear,
      });
    } catch (error) {
      outcome = thrown(error);
    }
    progress.clear();
    print(outcome, given);
  };
}
