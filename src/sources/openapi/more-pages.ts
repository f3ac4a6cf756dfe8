import { header } from '../http/message.ts';
import type { Answer } from './answer.ts';

const MOST_DEPTH = 3;
/** Each is matched against a member's path, in lower case and with only its letters and dots. */
const NEXT =
  /(^|\.)((odata)?next(page)?(link|ur[li]|href|token|cursor|offset|key|marker)?|nextrecordsurl|continuation(token)?)(\.(href|ur[li]|link|after))?$/;
const HAS_MORE = /(^|\.)(has(more|next)(pages?|results|records|items)?|more(results|records)?(available)?)$/;
const IS_LAST = /(^|\.)islast(page)?$/;
const PAGE_COUNT = /(^|\.)(totalpages|pagecount|lastpage|numpages)$/;
const TOTAL =
  /^((meta(data)?|pag(ination|ing|e|einfo))\.)*(total(count|results|records|items|entries|elements|size)?|(odata\.)?count)$/;
const TOTAL_HEADERS = ['x-total-count', 'x-total', 'x-wp-total', 'total-count'];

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
  const leaves = leavesOf(answer.envelope, []);
  const named = (pattern: RegExp) => leaves.filter(({ folded }) => pattern.test(folded));
  const flags = [
    ...named(HAS_MORE).map(({ path, value }) => ({ path, more: value })),
    ...named(IS_LAST).map(({ path, value }) => ({ path, more: typeof value === 'boolean' ? !value : undefined })),
  ];
  const isLast = flags.length > 0 && flags.every(({ more }) => more === false);
  const hasMore = flags.find(({ more }) => more === true)?.path;
  const nexts = named(NEXT).filter(({ value }) => value && value !== '0');
  const bodyUrl = nexts.map(({ value }) => String(value)).find((text) => /^(https?:\/\/|\/[\w-]+[/?]|\?)/i.test(text));
  const totals = [
    ...named(TOTAL).map(({ value }) => value),
    ...TOTAL_HEADERS.map((name) => header(answer.response, name)),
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

export function asCount(value: unknown): number | undefined {
  return /^\d{1,15}$/.test(String(value)) && !Array.isArray(value) ? Number(value) : undefined;
}

function leavesOf(value: unknown, steps: string[]): { path: string; folded: string; value: unknown }[] {
  const path = steps.join('.');
  if (!value || typeof value !== 'object') return [{ path, folded: path.toLowerCase().replace(/[^a-z.]/g, ''), value }];
  if (Array.isArray(value)) {
    // Links often come as a list of { rel, href }.
    const next = value.find((item) => (item?.rel ?? item?.relation) === 'next');
    return next ? leavesOf(next.href ?? next.url, [...steps, 'next']) : [];
  }
  if (steps.length === MOST_DEPTH) return [];
  return Object.entries(value).flatMap(([name, member]) => leavesOf(member, [...steps, name]));
}
