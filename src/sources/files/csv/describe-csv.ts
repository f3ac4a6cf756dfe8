import { stopIfAborted } from '../../../model/problem.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import { keyCandidates, Uniqueness } from '../key-profile.ts';
import { TextProfile } from '../text-profile.ts';
import { type CsvFile, readCsv } from './read-csv.ts';

const COMMA = 44;

/** Profiles every row, through the same reader that will land the file. */
export async function describeCsv(file: CsvFile, resource: string, signal?: AbortSignal): Promise<ResourceFacts> {
  let columns: { name: string; profile: TextProfile; uniqueness?: Uniqueness }[] = [];
  let candidates: string[] = [];
  let rows = 0;
  const begin: CsvFile['fates'] = (fields) => {
    candidates = keyCandidates(resource, fields);
    columns = fields.map((name) => ({
      name,
      profile: new TextProfile(name),
      uniqueness: candidates.includes(name) ? new Uniqueness() : undefined,
    }));
    return [];
  };

  const header = await readCsv({ ...file, fates: begin }, async (batch) => {
    stopIfAborted(signal);
    rows += batch.rows;
    for (const line of Buffer.from(batch.lines).toString().slice(0, -1).split('\n')) {
      const record: Record<string, string> | undefined = JSON.parse(line)._data;
      if (!record) continue;
      for (const { name, profile, uniqueness } of columns) {
        const value = record[name]?.trim() ?? '';
        profile.observe(value);
        uniqueness?.observe(value);
      }
    }
  });

  const evidence = new Set(columns.map(({ profile }) => profile.evidence));
  const key = candidates.find((field) =>
    columns.some(({ name, profile, uniqueness }) => name === field && !profile.hasMarkers && uniqueness?.holds),
  );
  const fields = columns.map(({ name, profile }) => ({
    name,
    ...profile.propose(evidence, header.delimiter !== COMMA),
  }));
  const remarks = fields.flatMap(({ name, remark }) => (remark ? `${name}: ${remark}` : []));
  return {
    notices: [
      ...(header.line > 1 ? [`the header is on line ${header.line}; what stands above it is not read`] : []),
      ...remarks,
    ],
    kind: 'file',
    specRef: { path: file.name },
    fields,
    key: key === undefined ? [] : [key],
    rows,
    bytes: file.size,
    references: [],
    cursorCandidates: [],
  };
}
