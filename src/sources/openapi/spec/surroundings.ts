import type { SourceSettings } from '../../../model/source.ts';
import { placeholdersOf } from '../endpoint-request.ts';
import { nodeOf, type Spec, textOf } from './document.ts';
import type { Listing, Surroundings } from './listing.ts';
import { shapeReader } from './shape.ts';

/** `listings` are those read so far, whose page tokens show where the others' are. */
export function surroundingsOf(
  spec: Spec | undefined,
  settings: SourceSettings,
  listings: Listing[] = [],
): Surroundings {
  const items = Object.entries(nodeOf(spec?.root.paths));
  const itemParameters = new Map(
    items
      .filter(([path]) => /\/\{[^/]+\}\/?$/.test(path))
      .map(([path]) => [path.replace(/\/[^/]+\/?$/, ''), placeholdersOf(path).at(-1)]),
  );
  const tokenPaths = new Map<string, string | undefined>();
  for (const { endpoint } of listings) {
    if (endpoint.pagination?.type === 'token' && !endpoint.pagination.next_path.includes('-1'))
      tokenPaths.set(endpoint.pagination.param, endpoint.pagination.next_path);
  }
  const prose = [nodeOf(spec?.root.info), ...items.map(([, item]) => nodeOf(nodeOf(item).get))].map(
    ({ description }) => textOf(description) ?? '',
  );
  return {
    shapeOf: shapeReader(spec),
    settings,
    canSayNull: spec?.isVersion2 === false,
    itemParameter: (path) => itemParameters.get(path.replace(/\/$/, '')),
    tokenPath(param) {
      if (!tokenPaths.has(param)) tokenPaths.set(param, tokenPathIn(prose, param));
      return tokenPaths.get(param);
    },
  };
}

/** As in "pass the `next_token` as `cursor`", or "the `next_page` has an `offset`". */
function tokenPathIn(prose: string[], param: string): string | undefined {
  const sentences = prose.flatMap((text) => text.split(/\.\s/)).filter((sentence) => sentence.includes(`\`${param}\``));
  const member = sentences.map((sentence) => /`((?:\w+\.)?next\w+)`/i.exec(sentence)?.[1]).find(Boolean);
  return member && /page$/i.test(member) ? `${member}.${param}` : member;
}
