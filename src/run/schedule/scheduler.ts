import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from '../../workspace/settings.ts';
import type { RunReport } from '../report.ts';
import type { RunOptions } from '../run.ts';
import { appointments, failToStart, idleNotices, nextOf, runAppointments } from './due.ts';
import type { Appointment } from './timetable.ts';

const MINUTE = 60_000;
/** After a run that could not begin or be recorded, which leaves it due. */
const SETBACK_MS = 15 * MINUTE;

export interface ScheduleOptions extends Pick<RunOptions, 'selectors' | 'wait' | 'alerts' | 'signal' | 'onProgress'> {
  onRun?(report: RunReport): void;
  /** A run threw, as on a held lock or a das.yaml that has been broken. The scheduler goes on. */
  onError?(error: unknown): void;
}

/** One run at a time, each with a lock of its own. Only what is wrong at the start is thrown. */
export async function keepSchedule(open: () => Workspace, given: ScheduleOptions): Promise<void> {
  const options = { ...given, trigger: 'schedule' as const };
  const { signal, onProgress, onRun, onError } = options;
  let workspace = open();
  for (const message of idleNotices(await appointments(workspace, options))) onProgress?.({ type: 'wait', message });

  let announced: string | undefined;
  /** Gives how long to rest. It looks each minute, as files change and a machine's sleep stops its timers. */
  const look = async (): Promise<number> => {
    let all: Appointment[];
    try {
      workspace = open();
      all = await appointments(workspace, options);
    } catch (error) {
      // The last settings that could be read still know where alerts go.
      return failToStart(workspace, options, error).then(() => SETBACK_MS);
    }
    const due = all.filter(({ state }) => state === 'due');
    if (due.length > 0 && !signal?.aborted) {
      const report = await runAppointments(workspace, options, due);
      onRun?.(report);
      if (report.run === undefined) return SETBACK_MS;
    } else {
      const next = nextOf(all);
      if (next && next !== announced) onProgress?.({ type: 'idle', until: next });
      announced = next;
    }
    return MINUTE - (Date.now() % MINUTE);
  };
  while (!signal?.aborted) {
    const rest = await look().catch((error) => {
      if (!signal?.aborted) onError?.(error);
      return SETBACK_MS;
    });
    // It fails only when it is aborted.
    await sleep(rest, undefined, { signal }).catch(() => undefined);
  }
}
