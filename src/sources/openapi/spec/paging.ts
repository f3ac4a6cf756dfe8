import type { Pagination } from '../../../model/endpoint.ts';
import { textOf } from './document.ts';
import { dotted, type Leaf } from './envelope.ts';
import type { Parameter } from './operations.ts';
import { folded } from './words.ts';

const SIZE =
  /^(limit|(page|batch)?size|(items|results)?perpage|page(limit|len|length)|max(results|items|records|count|pagesize)|count|top|take|rows)$/;
const OFFSET = /^((page)?offset|skip|start(at|index|row|position)?|from|firstresult)$/;
const PAGE = /^(page(no|nr|num|number|index)?|currentpage|p)$/;
const TOKEN =
  /^((page|next|start|after)?cursor|(page|next|nextpage|continuation|pagination|skip)token|continuation|(page)?after|marker|scrollid|next(page)?|offset|page)$/;
const LAST_KEY = /^(startingafter|(since|after|last)id)$/;
const NEXT_URL = /^(odata)?next(page|records)?(url|uri|link|href)$/;
const NEXT_TOKEN =
  /(next(page)?(cursor|token|marker|offset|after|key)|endcursor|continuation(token)?|cursors?(after|next))$/;
const HAS_MORE = /^(has(more|next)(page|pages|results|items)?|more(records|results)?)$/;
const TOTAL = /^(total(count|records|items|elements|results|entries|rows|size)?|odatacount)$/;
const [USUAL_SIZE, LARGEST_SIZE, LARGEST_LIST] = [100, 1000, 1_000_000];

export interface PagingSigns {
  parameters: Parameter[];
  leaves: Leaf[];
  hasLinkHeader: boolean;
  /** From the body to the key of a page's last record. */
  lastKey?: string[];
}

/** A parameter that takes a token, where nothing says which member of the response gives it. */
export interface LooseToken {
  type: 'loose';
  param: string;
  size_param?: string;
  size?: number;
}

const isText = ({ shape }: Parameter | Leaf) => ['string', 'any', 'scalar', 'null'].includes(shape.kind);
const lastOf = ({ steps }: Leaf, count = 1) => folded(steps.slice(-count).join(''));
const pathOf = (leaf: Leaf | undefined) => leaf && dotted(leaf.steps);

/** What a server says of its next page is trusted before what could be counted. */
export function paginationOf({
  parameters,
  leaves,
  hasLinkHeader,
  lastKey,
}: PagingSigns): Pagination | LooseToken | undefined {
  const named = (pattern: RegExp) =>
    parameters.filter(
      ({ name, place }) =>
        ['query', 'body'].includes(place) && pattern.test(folded(name).replace(/^(pagination|paging)(?!token)/, '')),
    );
  const isOpaque = ({ shape, description }: Parameter) =>
    shape.kind === 'string' && /token|cursor|opaque/i.test(description);
  const counts = (parameter: Parameter) =>
    ['integer', 'number'].includes(parameter.shape.kind) ||
    (isText(parameter) && !isOpaque(parameter) && !/^(from|start|startat|size|p)$/.test(folded(parameter.name)));
  const [offset, page] = [named(OFFSET).find(counts), named(PAGE).find(counts)];
  const token = named(TOKEN).find(
    (parameter) =>
      (isText(parameter) || /cursor/i.test(parameter.name)) &&
      !/^date/.test(String(parameter.shape.keywords.format)) &&
      parameter !== offset &&
      parameter !== page,
  );
  // Where there are two, `limit` goes with the token, and the other with the page number.
  const sizes = named(SIZE).filter(counts);
  const limit = sizes.find((parameter) => parameter.name === 'limit') ?? sizes[0];
  const size = sizeOf(limit);
  const { has_more_path, total_path } = countPaths(leaves);

  if (hasLinkHeader) return { type: 'link', ...size };
  const nextUrl = leaves.find((found) => isNextUrl(found, token !== undefined));
  if (nextUrl) return { type: 'next_url', next_path: pathOf(nextUrl) ?? '', ...size };
  const nextToken = token && tokenLeaf(leaves, token.name);
  if (token && nextToken)
    return { type: 'token', param: token.name, next_path: pathOf(nextToken) ?? '', has_more_path, ...size };
  if (offset) return { type: 'offset', param: offset.name, ...size, total_path };
  if (page)
    return {
      type: 'page',
      param: page.name,
      first: firstPage(page),
      ...sizeOf(sizes.find((other) => other !== limit) ?? limit),
      total_path,
    };
  const [afterKey] = named(LAST_KEY);
  if (afterKey && lastKey)
    return { type: 'token', param: afterKey.name, next_path: dotted(lastKey), has_more_path, ...size };
  if (token) return { type: 'loose', param: token.name, ...size };
  const { maximum, default: usual } = limit?.shape.keywords ?? {};
  const most = maximum ?? (usual === undefined ? undefined : LARGEST_SIZE);
  return typeof most === 'number' ? { type: 'none', ...size, size: Math.min(most, LARGEST_LIST) } : undefined;
}

export function countPaths(leaves: Leaf[]): Pick<Pagination, 'has_more_path' | 'total_path'> {
  const path = (pattern: RegExp, ...kinds: string[]) =>
    pathOf(
      leaves.find(
        (leaf) => kinds.includes(leaf.shape.kind) && pattern.test(lastOf(leaf)) && !leaf.steps.includes('pages'),
      ),
    );
  return { has_more_path: path(HAS_MORE, 'boolean'), total_path: path(TOTAL, 'integer', 'number') };
}

function isNextUrl(leaf: Leaf, takesToken: boolean): boolean {
  if (!isText(leaf)) return false;
  const { format, description, example, sampled } = leaf.shape.keywords;
  if (NEXT_URL.test(lastOf(leaf)) || NEXT_URL.test(lastOf(leaf, 2))) return true;
  if (!/^next(page)?$/.test(lastOf(leaf))) return false;
  if (sampled) return /^https?:|\?/.test(String(sampled));
  const saysUrl = /\b(ur[il]|link|https?)\b/i.test(`${format} ${textOf(description)} ${textOf(example)}`);
  return saysUrl || (!takesToken && lastOf(leaf) === 'next');
}

export function tokenLeaf(leaves: Leaf[], param: string): Leaf | undefined {
  const texts = leaves.filter((leaf) => isText(leaf) && !/prev|before/i.test(leaf.steps.join()));
  return (
    leaves.find((leaf) => leaf.shape.kind !== 'boolean' && NEXT_TOKEN.test(lastOf(leaf, 2))) ??
    texts.find((leaf) => lastOf(leaf) === 'next') ??
    texts.find((leaf) => [folded(param), `next${folded(param)}`].includes(lastOf(leaf)))
  );
}

function sizeOf(parameter: Parameter | undefined): { size_param?: string; size?: number } {
  if (!parameter) return {};
  const { maximum, default: usual } = parameter.shape.keywords;
  const stated = /(?:max(?:imum)?(?: of| is|:)?|up to|between \d+\s+and)\s+(\d+)\b(?![,.]\d)/i.exec(
    parameter.description,
  )?.[1];
  const size = [Number(maximum), Number(stated), Math.max(Number(usual) || 0, USUAL_SIZE)].find((count) => count >= 1);
  return { size_param: parameter.name, size: Math.min(Math.floor(size ?? USUAL_SIZE), LARGEST_SIZE) };
}

function firstPage({ shape: { keywords }, description }: Parameter): number | undefined {
  const stated = [keywords.default, keywords.minimum].map(String).find((value) => value === '0' || value === '1');
  if (stated) return Number(stated);
  return /\b(zero|0)[- ](based|indexed)|start\w* (at|from|with) (0|zero)\b/i.test(description) ? 0 : undefined;
}
