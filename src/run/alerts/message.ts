import { abridged, counted } from '../../model/names.ts';
import type { RunRecord } from '../../model/run-record.ts';
import { shownTime } from '../../model/time-text.ts';
import type { Concern } from './concerns.ts';

/** With these, a message stays within what Slack and Teams take. */
const MOST_LINES = 15;
const LONGEST_LINE = 900;
const MOST_BYTES = 12_000;

/** An alert, before a channel gives it a shape. A `json` webhook gets it as it is. */
export interface Message {
  workspace: string;
  level: 'critical' | 'warning' | 'recovery' | 'test';
  title: string;
  lines: string[];
  run?: Pick<RunRecord, 'id' | 'command' | 'trigger' | 'outcome' | 'exitCode' | 'startedAt' | 'endedAt' | 'host'>;
}

/** One line, whatever a field or a file is called. */
export function clipped(text: string, most: number): string {
  const line = text.replace(/\p{Cc}+/gu, ' ');
  return line.length > most ? `${line.slice(0, most - 1).replace(/\p{Cs}$/u, '')}…` : line;
}

export function runMessage(workspace: string, run: RunRecord, concerns: Concern[], recovered: string[]): Message {
  const { id, command, trigger, outcome, exitCode, startedAt, endedAt, host } = run;
  const at = (level: Concern['level']) => concerns.filter((concern) => concern.level === level);
  const [failures, warnings] = [at('critical'), at('warning')];
  const named = (some: Concern[]) => abridged([...new Set(some.map(({ subject }) => subject))], 3);
  const cutShort = { killed: 'was killed', interrupted: 'was interrupted' }[outcome as string];
  const [level, summary]: [Message['level'], string] = failures.length
    ? ['critical', cutShort ? `das ${command} ${cutShort}` : `${named(failures)} failed`]
    : warnings.length
      ? ['warning', `look at ${named(warnings)}`]
      : ['recovery', `${abridged(recovered, 3)} recovered`];
  const ending = exitCode === undefined ? `last seen ${endedAt.slice(11, 19)}` : `exit ${exitCode}`;
  return {
    workspace,
    level,
    title: clipped(`[das ${level}] ${workspace}: ${summary}`, 150),
    lines: [
      ...fitted([...linesOf('Failed', failures), ...linesOf('Warning', warnings)]),
      ...(recovered.length ? [clipped(`Recovered: ${abridged(recovered)}`, LONGEST_LINE)] : []),
      `das ${command} (${trigger}) on ${host}, begun ${shownTime(startedAt)} UTC, ${ending}. Run ${id}.`,
    ],
    run: { id, command, trigger, outcome, exitCode, startedAt, endedAt, host },
  };
}

/** A source that is down is one line, however many resources it has. */
function linesOf(label: string, concerns: Concern[]): string[] {
  const subjects = new Map<string, Set<string>>();
  for (const { text, subject } of concerns) subjects.set(text, (subjects.get(text) ?? new Set()).add(subject));
  return [...subjects].map(([text, names]) => clipped(`${label}: ${abridged([...names], 5)}: ${text}`, LONGEST_LINE));
}

function fitted(lines: string[]): string[] {
  let bytes = 0;
  const shown = lines.slice(0, MOST_LINES).filter((line) => {
    bytes += Buffer.byteLength(JSON.stringify(line));
    return bytes <= MOST_BYTES;
  });
  const more = lines.length - shown.length;
  return more ? [...shown, `And ${counted(more, 'other')}: see \`das status\`.`] : shown;
}
