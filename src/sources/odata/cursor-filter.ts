import type { Cursor } from '../../model/contract.ts';
import { failure } from '../../model/problem.ts';
import { lowerBound, Watermark, WESTMOST_MS } from '../http/watermark.ts';
import { linkedPages } from './linked-pages.ts';
import { literal } from './literal.ts';
import type { Property } from './metadata/property.ts';
import type { Version } from './metadata/schemas.ts';
import type { Page } from './page.ts';
import { narrowed, type Scan } from './scan.ts';

const CURSOR_TYPE = /^Edm\.(Date(Time(Offset)?)?|S?Byte|Int\d+|Decimal|Double|Single)$/;

/** A contract's cursor, as conditions in `$filter`. */
export class CursorFilter {
  readonly #cursor: Cursor;
  readonly #property: Property;
  readonly #version: Version;

  constructor(cursor: Cursor, property: Property, version: Version) {
    this.#cursor = cursor;
    this.#property = property;
    this.#version = version;
    if (property.isCollection || !CURSOR_TYPE.test(property.type)) throw this.#misfit();
  }

  /** The rows from `das.initial` on, and those with no stamp, unless the service cannot look for those. */
  async initial(accepts: (condition: string) => Promise<boolean>): Promise<string[]> {
    const { initial } = this.#cursor;
    if (initial === undefined) return [];
    const since = this.#comparison('ge', initial);
    return [(await accepts(this.#orNull(since))) ? this.#orNull(since) : since];
  }

  /** The rows that may have changed since the watermark. Undefined if the service cannot be asked for all of them. */
  async changes(scan: Scan, watermark: string): Promise<string | undefined> {
    const { feed, filter, abilities } = scan;
    const ask = (condition: string) => feed.attempt({ ...abilities.granted, filter: [...filter, condition] });
    const bound = lowerBound(this.#cursor, watermark);
    const since = this.#comparison('ge', bound);
    if (await ask(this.#orNull(since))) return this.#orNull(since);
    // Some cannot compare with null. Their counts can still show that every row has a stamp.
    const [later, earlier] = [(await ask(since))?.total, (await ask(this.#comparison('lt', bound)))?.total];
    return later !== undefined && earlier !== undefined && later + earlier >= (abilities.head.total ?? Infinity)
      ? since
      : undefined;
  }

  /** It is taken before any row is read, so a row that changes during the read has a later stamp, and comes again. */
  async watermark(scan: Scan, from: string | undefined): Promise<string | undefined> {
    const { feed, abilities } = scan;
    const { name, type } = this.#property;
    const began = feed.client.serverTime(Date.now());
    const watermark = new Watermark(from, () => began);
    const see = ({ records }: Page) => {
      for (let index = 0; index < records.count; index++) watermark.see(records.field(index, name) ?? '');
    };
    const latest = new Date(began - (type === 'Edm.DateTimeOffset' ? 0 : WESTMOST_MS)).toISOString();
    const isReal = type.startsWith('Edm.Date') ? this.#comparison('le', `${latest.slice(0, 19)}Z`) : `${name} ne null`;
    const stamps = narrowed(scan, [name]);
    const top = { select: stamps.select, filter: [...scan.filter, isReal], orderBy: [`${name} desc`], top: 1 };
    const page = abilities.sorts ? await feed.attempt(top) : undefined;
    if (page) see(page);
    else for await (const each of linkedPages(stamps)) see(each);
    return watermark.value;
  }

  #orNull(condition: string): string {
    return `${condition} or ${this.#property.name} eq null`;
  }

  #comparison(operator: string, text: string): string {
    // SAP refuses a time of day for what it holds as a date.
    const value = literal(
      this.#property,
      this.#cursor.column.type.kind === 'date' ? text.slice(0, 10) : text,
      this.#version,
    );
    if (value === undefined) throw this.#misfit();
    return `${this.#property.name} ${operator} ${value}`;
  }

  #misfit() {
    const { name, type } = this.#property;
    return failure('badContract', `${name} is ${type} in the service, which does not fit the cursor`, {
      place: this.#cursor.column.place,
      help: 'choose a date, a timestamp or a number, and give the column that type',
    });
  }
}
