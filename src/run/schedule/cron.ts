import { Cron } from 'croner';

const DAY = 86_400_000;

/** Gives the first slot after a time, or Infinity. Times are milliseconds since 1970. */
export type NextSlot = (after: number) => number;

/** Gives what a zone's clocks show at a time, as if that were UTC. Throws on an unknown zone. */
export function wallClock(timeZone: string): (time: number) => number {
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(time)) ?? [];
    return time + (sign === '-' ? -60_000 : 60_000) * (60 * Number(hours) + Number(minutes));
  };
}

/**
 * Throws on a bad expression. One for every hour follows real time. One that names its hours runs once for each time
 * of day: croner by itself would skip or double a range or a step of hours when the clocks change.
 */
export function slotsOf(expression: string, timezone: string): NextSlot {
  const isHourly = /^(\S+\s+\*(\/1)?\s|@hourly)/i.test(expression.trim());
  const cron = new Cron(expression, { mode: '5-part', ...(isHourly ? { timezone } : { utcOffset: 0 }) });
  const next = (after: number) => cron.nextRun(new Date(after))?.getTime() ?? Infinity;
  if (isHourly) return next;
  const wall = wallClock(timezone);
  return (after) => {
    for (let shown = next(wall(after)); shown < Infinity; shown = next(shown)) {
      const slot = firstShowing(wall, shown);
      if (slot > after) return slot;
    }
    return Infinity;
  };
}

/** The first moment at which the clocks show a time, or jump past it. */
function firstShowing(wall: (time: number) => number, shown: number): number {
  let time = shown - Math.max(...[shown - DAY, shown + DAY].map((near) => wall(near) - near));
  while (wall(time) < shown) time += 60_000;
  return time;
}
