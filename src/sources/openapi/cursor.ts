import { isNumeric } from '../../model/column-type.ts';
import type { Contract } from '../../model/contract.ts';
import { lowerBound, momentOf } from '../http/watermark.ts';

/** A server that is given a date starts that day in its own zone, which may be later than in UTC. */
const DAY_SECONDS = 86_400;

/** Why a contract's cursor cannot shorten a read. */
export function cursorObstacle({ cursor, endpoint }: Contract): string | undefined {
  if (!cursor) return undefined;
  if (!endpoint?.cursor_param) return 'das.endpoint has no cursor_param';
  // With no clock, nothing tells which numbers were given out after the first parent's list was read.
  if (endpoint.parent && isNumeric(cursor.column.type)) return 'a number cannot be the cursor of a child resource';
  return undefined;
}

/** The parameter that asks for what has changed since the watermark, or else since `das.initial`. */
export function cursorControls({ cursor, endpoint }: Contract, watermark: string | undefined): Record<string, unknown> {
  if (!cursor || !endpoint?.cursor_param) return {};
  const initial = cursor.initial?.replace(' ', 'T');
  const lookback = cursor.lookback + (endpoint.cursor_format === 'date' && momentOf(watermark ?? '') ? DAY_SECONDS : 0);
  const since = watermark === undefined ? initial : later(lowerBound({ ...cursor, lookback }, watermark), initial);
  if (since === undefined) return {};
  const spelled = inFormat(since, endpoint.cursor_format);
  return { [endpoint.cursor_param]: String(Number(spelled)) === spelled ? Number(spelled) : spelled };
}

function later(bound: string, initial: string | undefined): string {
  const rank = (text: string) => momentOf(text) ?? Number(text);
  return initial !== undefined && rank(initial) > rank(bound) ? initial : bound;
}

function inFormat(since: string, format: 'date' | 'unix' | 'unix_ms' | undefined): string {
  const moment = momentOf(since);
  if (moment === undefined || format === undefined) return since;
  return format === 'date' ? since.slice(0, 10) : String(Math.floor(moment / (format === 'unix' ? 1000 : 1)));
}
