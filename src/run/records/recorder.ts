import { type Problem, problemsOf } from '../../model/problem.ts';
import type { RunRecord } from '../../model/run-record.ts';
import type { Store } from '../../model/store.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { withLanding } from '../stores.ts';
import { archive, labelsOf } from './archive.ts';
import { beat, closeRun, keepBeating, openRuns } from './open-runs.ts';
import { applyRun } from './results.ts';
import { handOver, withSpare } from './spare.ts';
import { Standing } from './standing.ts';

interface Options {
  alerts?: boolean;
  signal?: AbortSignal;
}

/** Writes one run's records, and sends its alert. It never throws: what fails is among its warnings. */
export class Recorder {
  readonly #workspace: Workspace;
  readonly #options: Options;
  readonly #warnings = new Map<string, Problem>();
  #stopBeating?: () => Promise<void>;

  constructor(workspace: Workspace, options: Options) {
    this.#workspace = workspace;
    this.#options = options;
  }

  get warnings(): Problem[] {
    return [...this.#warnings.values()];
  }

  async open(run: RunRecord): Promise<void> {
    // The next beat makes up for one that is lost.
    this.#stopBeating = await keepBeating(() =>
      withLanding(this.#workspace, (store) => beat(store, run)).catch(() => undefined),
    );
    // First, or a run that lost the landing zone half way would be taken for killed.
    await withSpare(this.#workspace, 'find', (spare) =>
      withLanding(this.#workspace, (store) => handOver(spare, store)),
    );
    if (this.#options.alerts === false) return;
    // Now, as this run may be killed too.
    for (const dead of (await this.#inLanding(claimKilled)) ?? []) await this.#conclude(dead, true);
  }

  /** False if the landing zone does not know that the run is over. */
  async close(run: RunRecord): Promise<boolean> {
    await this.#stopBeating?.();
    const isArchived = await this.#inLanding((store) => archive(store, run));
    if (isArchived === undefined) await withSpare(this.#workspace, 'make', (spare) => archive(spare, run));
    return (await this.#conclude(run, false)) && isArchived === true;
  }

  /** Where the landing zone is what failed, the alert still goes out. */
  async #conclude(run: RunRecord, isLate: boolean): Promise<boolean> {
    const spared = (await withSpare(this.#workspace, 'find', Standing.read)) ?? new Standing();
    const standing = ((await this.#inLanding(Standing.read)) ?? new Standing()).merge(spared);
    applyRun(standing, run, isLate);
    const { alerts = true, signal } = this.#options;
    // A person who presses Ctrl-C knows of it, and a scheduler that is stopped catches up when it starts.
    const isMeant =
      run.outcome === 'interrupted' && (signal?.reason?.message === 'SIGINT' || run.trigger === 'schedule');
    if (this.#workspace.alerts.channels.length > 0 && alerts && !isMeant) {
      const { alertOf } = await import('../alerts/alert-of.ts');
      for (const problem of await alertOf(this.#workspace, run, standing)) this.#warnings.set(problem.message, problem);
    }
    const isWritten = await this.#inLanding(async (store) => {
      await standing.write(store);
      await closeRun(store, run);
      return true;
    });
    if (!isWritten) await withSpare(this.#workspace, 'make', (spare) => spared.merge(standing).write(spare));
    return isWritten === true;
  }

  #inLanding<Result>(use: (store: Store) => Promise<Result>): Promise<Result | undefined> {
    return withLanding(this.#workspace, use).catch((error) => {
      for (const problem of problemsOf(error))
        this.#warnings.set(problem.code, { ...problem, message: `the run is not recorded: ${problem.message}` });
      return undefined;
    });
  }
}

/** Of several runs that find one that was killed, the one that writes its record gets it. */
async function claimKilled(store: Store): Promise<RunRecord[]> {
  const claimed = [];
  for (const run of await openRuns(store)) {
    if (run.outcome !== 'killed') continue;
    // One that was killed while it sent its alert has a record already.
    const own = (await labelsOf(store, run.startedAt.slice(0, 7))).find(({ id }) => id === run.id);
    if (own) claimed.push((await own.read()) ?? run);
    else if (await archive(store, run)) claimed.push(run);
  }
  return claimed;
}
