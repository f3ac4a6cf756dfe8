import { gunzipSync, gzipSync } from 'node:zlib';
import { inLanes } from '../model/lanes.ts';
import { LANDING_FORMAT } from '../model/load.ts';
import type { StoredObject } from '../model/store.ts';
import { SUMMARY } from './keys.ts';
import type { ResourceFolder } from './resource-folder.ts';

/** So many records are read side by side. Once more than that are not in the summary, it is written anew. */
const AT_ONCE = 16;

/** By key, a record and the store's version of the file that it was read from. */
export type Records = Map<string, [version: string, record: object]>;

/**
 * Reads records, most of them from one file of copies. A copy counts only while the listing shows its file in the same
 * version, so a summary that is old, damaged or missing costs time and changes nothing.
 */
export async function readRecords(
  folder: ResourceFolder,
  wanted: readonly StoredObject[],
): Promise<{ records: Records; isSummaryDue: boolean }> {
  const copies: Records = wanted.length > AT_ONCE ? parseSummary(await folder.read(SUMMARY)) : new Map();
  const records: Records = new Map();
  const unread = wanted.filter(({ key, version }) => {
    const copy = copies.get(key);
    return copy?.[0] !== version || !records.set(key, copy);
  });
  await inLanes(AT_ONCE, unread, async ({ key, version }) => {
    const record = await folder.readRecord<object>(key);
    if (record) records.set(key, [version, record]);
  });
  return { records, isSummaryDue: unread.length > AT_ONCE };
}

/** A record on each line, as all of them together could pass the longest string that there is. */
export function writeSummary(folder: ResourceFolder, records: Records): Promise<void> {
  const lines = [LANDING_FORMAT, ...records].map((line) => Buffer.from(`${JSON.stringify(line)}\n`));
  return folder.replace(SUMMARY, gzipSync(Buffer.concat(lines), { level: 1 }));
}

function parseSummary(content: Buffer | undefined): Records {
  if (!content) return new Map();
  try {
    // zlib checks the file's CRC.
    const [format, ...entries] = linesOf(gunzipSync(content)).map((line) => JSON.parse(line.toString()));
    return new Map(format === LANDING_FORMAT ? entries : []);
  } catch {
    return new Map();
  }
}

/** Each with its line end. */
export function linesOf(bytes: Buffer): Buffer[] {
  const lines = [];
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf('\n', start) + 1 || bytes.length;
    lines.push(bytes.subarray(start, end));
  }
  return lines;
}
