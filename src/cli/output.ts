import { grouped } from '../model/names.ts';
import type { Problem } from '../model/problem.ts';

export type Cell = string | number | null | undefined;

/** Text from data must not move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(
    /\p{Cc}/gu,
    (control) =>
      ({ '\n': '\\n', '\t': '\\t', '\r': '\\r' })[control] ??
      `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

/** A column of numbers is aligned right. */
export function table(
  header: string[],
  rows: Cell[][],
  alignRight = header.map((_, index) => rows.some((row) => typeof row[index] === 'number')),
): string {
  const lines = [header, ...rows].map((row) =>
    row.map((cell) => (typeof cell === 'number' ? grouped(cell) : printable(cell ?? '-'))),
  );
  const widths = header.map((_, index) =>
    lines.reduce((widest, line) => Math.max(widest, line[index]?.length ?? 0), 0),
  );
  const pad = (cell: string, index: number) =>
    alignRight[index] ? cell.padStart(widths[index] ?? 0) : cell.padEnd(widths[index] ?? 0);
  return lines.map((line) => line.map(pad).join('  ').trimEnd()).join('\n');
}

export function formatProblem(
  { code, message, place, details = [], help }: Problem,
  severity: 'error' | 'warning',
): string {
  const lines = [...(place ? [`at ${place}`] : []), ...details, ...(help ? [`help: ${help}`] : [])];
  return [`${severity}[${code}] ${message}`, ...lines.map((line) => `  ${line}`)].map(printable).join('\n');
}
