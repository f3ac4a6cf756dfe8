import { didYouMean } from '../../model/names.ts';
import type { ScheduleSetting, Schedules } from '../../model/operation.ts';
import { failure, messageOf, type Problem, problemsOf } from '../../model/problem.ts';
import type { SourceEntry } from '../../workspace/selection.ts';
import { type NextSlot, slotsOf, wallClock } from './cron.ts';

const MANUAL = 'manual';

export interface Schedule {
  tier?: string;
  cron: string;
  timezone: string;
  next: NextSlot;
}

/** Gives a function that resolves a setting, and throws what is wrong with it. `manual` is no schedule. */
export function scheduleReader({ timezone: home, tiers }: Schedules) {
  const known = new Map<string, NextSlot>();
  return (setting: ScheduleSetting): Schedule | undefined => {
    const tier = typeof setting.written === 'string' && tiers.has(setting.written) ? setting.written : undefined;
    const { written, place } = tiers.get(tier ?? '') ?? setting;
    if (written === MANUAL) return undefined;
    const { cron, timezone: own } = typeof written === 'string' ? { cron: written, timezone: undefined } : written;
    if (/^[^\s@]*$/.test(cron)) {
      const help = didYouMean(cron, [...tiers.keys(), MANUAL]);
      throw failure('badSetting', `${cron} is neither a cron expression nor a tier of das.yaml`, { place, help });
    }
    const timezone = own ?? home.name;
    const key = `${timezone} ${cron}`;
    const next = known.get(key) ?? checked(cron, place, timezone, own ? place : home.place);
    known.set(key, next);
    return { tier, cron, timezone, next };
  };
}

function checked(cron: string, place: string, timezone: string, placeOfZone: string): NextSlot {
  try {
    wallClock(timezone);
  } catch {
    const help = 'write it like Europe/Stockholm or America/New_York';
    throw failure('badSetting', `${timezone} is not a time zone`, { place: placeOfZone, help });
  }
  try {
    const next = slotsOf(cron, timezone);
    if (next(Date.now()) === Infinity) throw new Error('that day never comes');
    return next;
  } catch (error) {
    throw failure(
      'badSetting',
      `the schedule "${cron}" cannot be used: ${messageOf(error).replace(/^Cron\w*: /, '')}`,
      {
        place,
        help: 'give minute, hour, day, month and weekday, as in "30 2 * * *"',
      },
    );
  }
}

/** What is wrong with any schedule of the workspace, used or not. */
export function scheduleProblems(schedules: Schedules, sources: SourceEntry[]): Problem[] {
  const read = scheduleReader(schedules);
  const own = sources.flatMap(({ definition, resources }) => [
    definition,
    ...resources.map(({ contract }) => contract),
  ]);
  const problems = [schedules.default, ...schedules.tiers.values(), ...own.map((one) => one?.schedule)].flatMap(
    (setting) => {
      try {
        if (setting) read(setting);
        return [];
      } catch (error) {
        return problemsOf(error);
      }
    },
  );
  return [...new Map(problems.map((problem) => [problem.place + problem.message, problem])).values()];
}
