import { discreet } from '../model/discreet.ts';
import { failure, isFailure, type Problem, problemsOf } from '../model/problem.ts';
import { hasWarehouse } from '../run/inspect.ts';
import { openRuns } from '../run/records/open-runs.ts';
import { withLanding } from '../run/stores.ts';
import { Turns } from '../run/turns.ts';
import type { Patience } from '../run/wait.ts';
import type { Workspace } from '../workspace/settings.ts';

/** A run that starts during a look at a database file waits this long at most. */
const HOLD_SECONDS = 5;
/** Nobody waits for a reader of Delta, and its files may have to be fetched. */
const LAKE_SECONDS = 60;
const LATER = 'load this page again when it has finished';

/** What was found in the warehouse, or why it cannot be read now. */
export type Glance<Found> = { found: Found; obstacle?: undefined } | { found?: undefined; obstacle: Problem };

/** Readers that overlapped could hold the file for ever. */
const turns = new Turns(1);

/** Has a short look at the warehouse, unless a run may want it. It waits for nobody. */
export function glance<Found>(workspace: Workspace, look: (patience: Patience) => Promise<Found>) {
  const locks = workspace.destination !== 'delta';
  const seconds = locks ? HOLD_SECONDS : LAKE_SECONDS;
  return turns.take(async (): Promise<Glance<Found>> => {
    const patience = { wait: 0, signal: AbortSignal.timeout(seconds * 1000) };
    try {
      if (locks) await giveWayToRuns(workspace);
      if (await hasWarehouse(workspace, patience)) return { found: await look(patience) };
      throw failure('badQuery', 'there is no warehouse');
    } catch (error) {
      return { obstacle: obstacleOf(error, seconds) };
    }
  });
}

/** A run is recorded before it takes any lock. */
async function giveWayToRuns(workspace: Workspace): Promise<void> {
  const runs = await withLanding(workspace, openRuns);
  const writer = runs.find(({ outcome, command }) => outcome === 'running' && command !== 'land');
  if (writer) throw failure('busy', `\`das ${writer.command}\` is running, so the warehouse is left to it`);
}

function obstacleOf(error: unknown, seconds: number): Problem {
  const [problem] = problemsOf(error) as [Problem];
  if (isFailure(error, 'busy')) return { ...problem, help: LATER };
  if (isFailure(error, 'interrupted'))
    return {
      code: '',
      message: `this took more than ${seconds} s, and was stopped`,
      help: '`das sql` has no time limit',
    };
  if (isFailure(error, 'badQuery'))
    return { code: '', message: 'the warehouse does not hold this yet', help: 'run `das ingest`, or `das rebuild`' };
  // DuckDB's own words may quote a value.
  return { ...discreet(problem), help: '`das sql "SELECT 1"` has the details' };
}
