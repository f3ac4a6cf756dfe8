import type { Cursor } from '../../model/contract.ts';
import { failure } from '../../model/problem.ts';
import { lowerBound, Watermark, WESTMOST_MS } from '../http/watermark.ts';
import type { Feed } from './feed.ts';
import { linkedPages } from './linked-pages.ts';
import { literal } from './literal.ts';
import type { Property } from './metadata/property.ts';
import type { Page } from './page.ts';
import { countOf, narrowed, type Scan } from './scan.ts';

const CURSOR_TYPE = /^Edm\.(Date(Time(Offset)?)?|S?Byte|Int\d+|Decimal|Double|Single)$/;

/** A contract's cursor, as conditions in `$filter`. */
export class CursorFilter {
  readonly #feed: Feed;
  readonly #cursor: Cursor;
  readonly #property: Property;

  constructor(feed: Feed, cursor: Cursor, property: Property) {
    this.#feed = feed;
    this.#cursor = cursor;
    this.#property = property;
    if (property.isCollection || !CURSOR_TYPE.test(property.type)) throw this.#misfit();
  }

  /** The condition for `das.initial`, if that is set. */
  async initial(scan: Scan): Promise<string | undefined> {
    const { initial, column } = this.#cursor;
    if (initial === undefined) return undefined;
    const condition = await this.#since(scan, initial);
    if (condition) return condition;
    throw failure(
      'sourceFailed',
      `the service cannot be asked for the rows from das.initial on with those whose ${this.#property.name} is null`,
      {
        place: column.place,
        help: `take das.initial out; to leave those rows out too, set das.filter: ${this.#comparison('ge', initial)}`,
      },
    );
  }

  /** The rows that may have changed since the watermark. Undefined if the service cannot be asked for all of them. */
  changes(scan: Scan, watermark: string): Promise<string | undefined> {
    return this.#since(scan, lowerBound(this.#cursor, watermark));
  }

  /** It is taken before any row is read, so a row that changes during the read has a later stamp, and comes again. */
  async watermark(scan: Scan, from: string | undefined): Promise<string | undefined> {
    const { name, type } = this.#property;
    const began = this.#feed.client.serverTime(Date.now());
    const watermark = new Watermark(from, () => began);
    const see = ({ records }: Page) => {
      for (let index = 0; index < records.count; index++) watermark.see(records.field(index, name) ?? '');
    };
    const latest = new Date(began - (type === 'Edm.DateTimeOffset' ? 0 : WESTMOST_MS)).toISOString();
    const isReal = type.startsWith('Edm.Date') ? this.#comparison('le', `${latest.slice(0, 19)}Z`) : `${name} ne null`;
    const stamps = narrowed(scan, [name]);
    const highest = { select: stamps.select, filter: [...scan.filter, isReal], orderBy: [`${name} desc`], top: 1 };
    const page = scan.abilities.sorts ? await this.#feed.attempt(highest) : undefined;
    if (page) see(page);
    else for await (const each of linkedPages(stamps)) see(each);
    return watermark.value;
  }

  async #since(scan: Scan, bound: string): Promise<string | undefined> {
    const { filter, abilities } = scan;
    const since = this.#comparison('ge', bound);
    const orNull = `${since} or ${this.#property.name} eq null`;
    if (await this.#feed.attempt({ ...abilities.granted, count: false, filter: [...filter, orNull] })) return orNull;
    // Some cannot compare with null. Their counts can still show that every row has a stamp.
    const count = async (...more: string[]) => (await countOf({ ...scan, filter: [...filter, ...more] })) ?? NaN;
    return (await count(since)) + (await count(this.#comparison('lt', bound))) === (await count()) ? since : undefined;
  }

  #comparison(operator: string, text: string): string {
    // SAP refuses a time of day for what it holds as a date.
    const isDate = this.#cursor.column.type.kind === 'date';
    const value = literal(this.#property, isDate ? text.slice(0, 10) : text, this.#feed.version);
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
