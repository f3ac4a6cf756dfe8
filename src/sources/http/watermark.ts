import { isNumeric } from '../../model/column-type.ts';
import type { Cursor } from '../../model/contract.ts';

const STAMP = /^(\d{4}-\d\d-\d\d)(?:([T ])(\d\d:\d\d)(:\d\d)?(\.\d+)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const ODATA_STAMP = /^\/Date\((-?\d+)([+-]\d+)?\)\/$/;
const NUMBER = /^(-?\d+)(\.\d+)?$/;
/** A stamp with no zone may be from as far west as this. */
export const WESTMOST_MS = 12 * 3_600_000;
const EARLIEST_MS = Date.parse('0001-01-01T00:00:00Z');
/** Seconds or milliseconds since 1970, from 2001 on. */
const EPOCH = /^(\d{10}|\d{13})(\.|$)/;

interface Position {
  /** A stamp's milliseconds, or a number's whole part. What is cut off only makes the next read start earlier. */
  at: number | bigint;
  isZoned: boolean;
}

function positionOf(text: string): Position | undefined {
  const [, day, , time = '00:00', seconds = ':00', fraction = '', zone] = STAMP.exec(text) ?? [];
  if (day) {
    const offset = zone
      ?.toUpperCase()
      .replace(/^([+-]\d\d):?(\d\d)?$/, (_, hours, minutes = '00') => `${hours}:${minutes}`);
    const at = Date.parse(`${day}T${time}${seconds}${fraction.slice(0, 4)}${offset ?? 'Z'}`);
    return Number.isNaN(at) ? undefined : { at, isZoned: zone !== undefined };
  }
  const [, milliseconds, minutes] = ODATA_STAMP.exec(text) ?? [];
  if (milliseconds)
    return { at: Number(milliseconds) - Math.max(Number(minutes ?? 0), 0) * 60_000, isZoned: !!minutes };
  const [, whole] = NUMBER.exec(text) ?? [];
  return whole ? { at: BigInt(whole), isZoned: false } : undefined;
}

/** Spells another moment as `like` is spelled, in UTC if that has a zone. */
function stampLike(like: string, at: number): string {
  const iso = new Date(Math.max(at, EARLIEST_MS)).toISOString();
  const [, day, separator, , , fraction = '', zone] = STAMP.exec(like) ?? [];
  if (day && !separator) return iso.slice(0, 10);
  const isZoned = day ? zone : positionOf(like)?.isZoned;
  return `${iso.slice(0, 10)}${separator ?? 'T'}${iso.slice(11, 19)}${fraction.replace(/\d/g, '0')}${isZoned ? 'Z' : ''}`;
}

/** Where an incremental read starts: the watermark less the lookback, as ISO 8601 or digits. */
export function lowerBound({ lookback, column }: Cursor, watermark: string): string {
  const { at } = positionOf(watermark) ?? {};
  if (at === undefined) return watermark;
  if (typeof at === 'number') return stampLike(watermark, at - lookback * 1000);
  const perSecond = !isNumeric(column.type) && /^\d{13}/.test(watermark) ? 1000 : 1;
  return String(at - BigInt(lookback * perSecond) - BigInt(/^-.*\./.test(watermark)));
}

/** A stamp's milliseconds since 1970, with no zone taken for UTC. */
export function momentOf(text: string): number | undefined {
  const at = positionOf(text)?.at;
  return typeof at === 'number' ? at : undefined;
}

/** Follows a cursor's values through a read. It keeps the greatest that is not after the moment the read began. */
export class Watermark {
  readonly #began: () => number;
  #best: (Position & { text: string }) | undefined;
  #fallback: (Position & { text: string }) | undefined;
  readonly #from: string | undefined;

  /** `began` gives that moment on the server's clock, which is known only once the server has answered. */
  constructor(from: string | undefined, began: () => number) {
    this.#from = from;
    this.#began = began;
  }

  see(text: string): void {
    const position = positionOf(text);
    if (!position || (this.#best && position.at <= this.#best.at)) return;
    const limit = this.#limit(text, position);
    if (position.at <= limit) this.#best = { ...position, text };
    else if (typeof position.at === 'number') this.#fallback ??= { ...position, text: stampLike(text, limit) };
    // With none that could be a time in the past, these are document numbers and no times at all.
    else if (!this.#fallback || position.at > this.#fallback.at) this.#fallback = { ...position, text };
  }

  get value(): string | undefined {
    const before = this.#from === undefined ? undefined : positionOf(this.#from);
    if (!before) return (this.#best ?? this.#fallback)?.text;
    const isDocumentNumber = typeof before.at === 'bigint' && before.at > this.#limit(this.#from ?? '', before);
    const reached = this.#best ?? (isDocumentNumber ? this.#fallback : undefined);
    return reached && reached.at > before.at ? reached.text : this.#from;
  }

  #limit(text: string, { at, isZoned }: Position): number {
    if (typeof at === 'number') return this.#began() - (isZoned ? 0 : WESTMOST_MS);
    const digits = EPOCH.exec(text)?.[1]?.length;
    return digits ? this.#began() / (digits === 10 ? 1000 : 1) : Infinity;
  }
}
