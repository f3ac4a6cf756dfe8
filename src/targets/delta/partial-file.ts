import { randomUUID } from 'node:crypto';
import { closeSync, openSync, truncateSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { inLanes } from '../../model/lanes.ts';
import { exactPath } from '../../model/sql.ts';
import type { Engine } from '../../model/warehouse.ts';
import type { Site } from './format/site.ts';

interface Range {
  start: number;
  end: number;
}

/** A Parquet file ends with its footer, the footer's length, and `PAR1`. */
const [LENGTH_BYTES, TAIL_BYTES] = [8, 2 ** 16];
const [MOST_REQUEST_BYTES, REQUESTS_AT_ONCE] = [2 ** 23, 6];

function joined(ranges: Range[]): Range[] {
  const requests: Range[] = [];
  for (const { start, end } of ranges) {
    const last = requests.at(-1);
    if (last?.end === start && end - last.start <= MOST_REQUEST_BYTES) last.end = end;
    else if (start < end) requests.push({ start, end });
  }
  return requests;
}

/** A local copy of a bucket's Parquet file, with holes for the columns that nothing has read yet. */
export class PartialFile {
  readonly path: string;
  readonly #site: Site;
  readonly #key: string;
  #holes: (Range & { column: string })[] = [];

  private constructor(site: Site, key: string) {
    this.path = join(site.scratch, randomUUID());
    this.#site = site;
    this.#key = key;
  }

  /** Fetches all that is not a column's values: an empty bloom filter would hide rows, where an empty page is an error. */
  static async open(site: Site, key: string, size: number): Promise<PartialFile> {
    const file = new PartialFile(site, key);
    writeFileSync(file.path, 'PAR1');
    truncateSync(file.path, size);
    const tail = await file.#fetch({ start: size - TAIL_BYTES, end: size });
    const footer = size - LENGTH_BYTES - tail.readUInt32LE(TAIL_BYTES - LENGTH_BYTES);
    await file.#fetchAll([{ start: footer, end: size - TAIL_BYTES }]);
    file.#holes = await site.engine.rows(`
      SELECT split_part(path_in_schema, ', ', 1) AS "column",
        least(nullif(dictionary_page_offset, 0), data_page_offset)::DOUBLE AS start, start + total_compressed_size AS "end"
      FROM parquet_metadata(${exactPath(file.path)}) ORDER BY start`);
    const between = file.#holes.map(({ end }, index) => ({ start: end, end: file.#holes[index + 1]?.start ?? footer }));
    await file.#fetchAll([{ start: 4, end: file.#holes[0]?.start ?? footer }, ...between]);
    return file;
  }

  get isWhole(): boolean {
    return this.#holes.length === 0;
  }

  async fill(isRead: (column: string) => boolean = () => true): Promise<void> {
    await this.#fetchAll(this.#holes.filter(({ column }) => isRead(column)));
    this.#holes = this.#holes.filter(({ column }) => !isRead(column));
  }

  #fetchAll(ranges: Range[]): Promise<void> {
    return inLanes(REQUESTS_AT_ONCE, joined(ranges), (range) => this.#fetch(range));
  }

  async #fetch({ start, end }: Range): Promise<Buffer> {
    const bytes = await this.#site.store.readRange(this.#key, start, end);
    const descriptor = openSync(this.path, 'r+');
    try {
      for (let done = 0; done < bytes.length; ) done += writeSync(descriptor, bytes, done, undefined, start + done);
    } finally {
      closeSync(descriptor);
    }
    return bytes;
  }
}

interface Operator {
  children: Operator[];
  extra_info: { Function?: string; Projections?: string | string[]; Filters?: string | string[] };
}

const parquetScans = (operators: Operator[]): Operator['extra_info'][] =>
  operators.flatMap(({ extra_info: info, children }) => [
    ...(/parquet/i.test(info.Function ?? '') ? [info] : []),
    ...parquetScans(children),
  ]);

/** Tells which columns of Parquet files a statement may read. In doubt, that is all of them. */
export async function columnsRead(engine: Engine, sql: string): Promise<(column: string) => boolean> {
  if (/^(DROP|SET|CREATE SCHEMA) /.test(sql)) return () => false;
  const explain = `EXPLAIN (FORMAT json) ${sql}`;
  if (await engine.objection(explain)) return () => true;
  const plans = await engine.rows<{ explain_value: string }>(explain);
  const scans = parquetScans(plans.flatMap(({ explain_value: plan }) => JSON.parse(plan)));
  // A scan of every column lists none.
  if (scans.some(({ Projections }) => !Projections?.length)) return () => true;
  const words = new Set(scans.flatMap(({ Projections, Filters }) => `${Projections} ${Filters}`.split(/\W+/)));
  return (column) => scans.length > 0 && (words.has(column) || /\W/.test(column));
}
