import { counted } from '../model/names.ts';
import { type PublishedTable, rejectText } from '../model/publication.ts';
import { table } from './output.ts';

const COUNTS = ['rows', 'new', 'changed', 'deleted', 'rejected'] as const;
const SHOWN_REJECTS = 5;

export function publishedText(published: PublishedTable[]): string {
  const header = ['table', 'to', 'as', ...COUNTS, 'time'];
  const rows = published.map(({ table, target, name, counts, outcome, seconds }) => [
    ...[table, target, name],
    ...COUNTS.map((count) => counts[count]),
    outcome === 'published' ? `${seconds.toFixed(1)}s` : outcome,
  ]);
  const alignRight = header.map((_, index) => index > 2);
  return rows.length ? table(header, rows, alignRight) : '';
}

export function publishedNotes(published: PublishedTable[]): string[] {
  return published.flatMap(({ table, target, notices, rejects }) => {
    const more = rejects.length - SHOWN_REJECTS;
    return [
      ...notices,
      ...rejects.slice(0, SHOWN_REJECTS).map((reject) => `rejected ${rejectText(reject)}`),
      ...(more > 0 ? [`and ${counted(more, 'more rejected row')}, which --json lists`] : []),
    ].map((notice) => `${table} to ${target}: ${notice}`);
  });
}
