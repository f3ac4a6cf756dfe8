import { header } from '../http/message.ts';
import type { Answer } from './answer.ts';

const MOST_DEPTH = 3;
/** Each is matched against a member's path, in lower case and with only its letters and dots. */
const NEXT =
  /(^|\.)((odata)?next(page)?(link|ur[li]|href|token|cursor|offset|key|marker)?|nextrecordsurl|continuation(token)?)(\.(href|ur[li]|link|after))?$/;
const HAS_MORE = /(^|\.)(has(more|next)(pages?|results|records|items)?|more(results|records)?(available)?)$/;
const IS_LAST = /(^|\.)islast(page)?$/;
const PAGE_COUNT = /(^|\.)(totalpages|pagecount|lastpage|numpages)$/;
/** Matched from the top of the body, and from the object that holds the list. */
const TOTAL =
  /^((meta(data|information)?|pag(ination|ing|er?|einfo|econtext))\.)*(total(count|results|records?|recordcount|rows|items|entries|elements|resources|hits|size)?|(odata\.|record)?count|recordsfiltered|numfound)$/;
/** Beside one of these, a plain `total` is an amount. */
const MONEY = /(^|\.)(currency(code)?|subtotal|(total)?(tax|vat))$/;
const FAULT = /^(errors?|exception)(code|message|msg)?$|^err(code|msg)$/;
const SUCCESS = /^(success|ok)$/;
const NO_FAULT = /^(0+|200|false|null|none|ok|success)?$/i;
const NONE_FOUND = /\bno (more |matching )?(data|records?|results?|items|rows)\b/i;
/** As in `X-WP-Total`, `x-ms-continuation` and `hydra:next`. */
const VENDOR = /^x-(ms-|wp-|pagination-)?|hydra:/g;

interface Leaf {
  path: string;
  folded: string;
  value: unknown;
}

/** What a response says of further pages, in the words that services commonly use. */
export interface Signs {
  nextUrl?: string;
  /** The name of a flag, link or token that tells of a next page. */
  more?: string;
  /** The same, where it is a flag. Unlike a link, that means something on an empty page too. */
  hasMore?: string;
  /** Its flags say that there is none. */
  isLast: boolean;
  pageCount?: number;
  total?: number;
}

export function signsOf(answer: Answer): Signs {
  const headers = Object.entries(answer.response.headers).map(([name, value]) => leaf(name, value));
  const leaves = [...leavesOf(answer.envelope, []), ...headers];
  const named = (pattern: RegExp) => leaves.filter(({ folded }) => pattern.test(folded));
  const flags = [
    ...named(HAS_MORE).map(({ path, value }) => ({ path, more: value })),
    ...named(IS_LAST).map(({ path, value }) => ({ path, more: typeof value === 'boolean' ? !value : undefined })),
  ];
  const isLast = flags.length > 0 && flags.every(({ more }) => more === false);
  const hasMore = flags.find(({ more }) => more === true)?.path;
  const nexts = named(NEXT).filter(({ value }) => value && value !== '0');
  const bodyUrl = nexts.map(({ value }) => String(value)).find((text) => /^(https?:\/\/|\/[\w-]+[/?]|\?)/i.test(text));
  const holder = fold([...answer.steps.slice(0, -1), ''].join('.'));
  const isPriced = named(MONEY).length > 0;
  const isTotal = (name: string) => TOTAL.test(name) && !(name === 'total' && isPriced);
  const totals = [
    ...leaves
      .filter(({ folded }) => isTotal(folded.startsWith(holder) ? folded.slice(holder.length) : folded))
      .map(({ value }) => value),
    header(answer.response, 'content-range')?.match(/^(?!bytes).*\/(\d+)$/)?.[1],
  ];
  const counts = totals.flatMap((value) => asCount(value) ?? []);
  return {
    nextUrl: answer.nextLink ?? bodyUrl,
    more: answer.nextLink ? 'its Link header' : (hasMore ?? (isLast ? undefined : nexts[0]?.path)),
    hasMore,
    isLast,
    pageCount: asCount(named(PAGE_COUNT)[0]?.value),
    total: counts.length ? Math.max(...counts) : undefined,
  };
}

/** The member by which an answer with no records says that it has failed, whatever its status. */
export function faultOf({ envelope, records }: Answer): string | undefined {
  if (records.count > 0 || !envelope || NONE_FOUND.test(JSON.stringify(envelope))) return undefined;
  const members = Object.entries(envelope).map(([name, value]) => leaf(name, value));
  const isSet = (value: unknown): boolean =>
    value && typeof value === 'object' ? Object.values(value).some(isSet) : !NO_FAULT.test(String(value));
  const isFault = ({ folded, value }: Leaf) =>
    (FAULT.test(folded) && isSet(value)) ||
    (SUCCESS.test(folded) && value === false) ||
    (folded === 'status' && /^(error|fail)/i.test(String(value)));
  return members.find(isFault)?.path;
}

export function asCount(value: unknown): number | undefined {
  return /^\d{1,15}$/.test(String(value)) && !Array.isArray(value) ? Number(value) : undefined;
}

function fold(path: string): string {
  return path
    .toLowerCase()
    .replace(VENDOR, '')
    .replace(/[^a-z.]/g, '');
}

function leaf(path: string, value: unknown): Leaf {
  return { path, folded: fold(path), value };
}

function leavesOf(value: unknown, steps: string[]): Leaf[] {
  if (!value || typeof value !== 'object') return [leaf(steps.join('.'), value)];
  if (Array.isArray(value)) {
    // Links often come as a list of { rel, href }.
    const next = value.find((item) => (item?.rel ?? item?.relation) === 'next');
    return next ? leavesOf(next.href ?? next.url, [...steps, 'next']) : [];
  }
  if (steps.length === MOST_DEPTH) return [];
  return Object.entries(value).flatMap(([name, member]) => leavesOf(member, [...steps, name]));
}
