import SwaggerParser from '@apidevtools/swagger-parser';
import { reply, serve } from '../../test/support/http-server.js';

export const [PAGES, PAGE_SIZE] = [2, 2];
const DEEPEST = 6;
const TEXTS = {
  date: () => '2026-01-31',
  'date-time': () => '2026-01-31T08:00:00.123+01:00',
  uuid: (serial) => `00000000-0000-4000-8000-${String(serial).padStart(12, '0')}`,
};

/** A value that fits a schema. Records with an odd serial number have only what is required, and their ids. */
function example(schema, serial, depth = 0, inList = false) {
  const { type, format, properties = {}, required = [], items, allOf = [] } = schema;
  const union = schema.oneOf ?? schema.anyOf ?? (type ? undefined : items?.anyOf);
  if (union) return example(union[inList ? serial % union.length : 0], serial, depth, inList);
  if (schema.enum) return schema.enum[0];
  if (type === 'null') return null;
  if (type === 'boolean') return true;
  if (type === 'integer') return serial;
  if (type === 'number') return serial + 0.25;
  if (type === 'string') return TEXTS[format]?.(serial) ?? `text${serial}`;
  if (items || type === 'array') return depth > DEEPEST ? [] : [example(items ?? {}, serial, depth + 1, true)];
  const parts = allOf.map((part) => example(part, serial, depth, inList));
  if (parts.some((part) => typeof part !== 'object' || Array.isArray(part))) return parts[0];
  const isSent = (name) =>
    !inList || required.includes(name) || /^(g?id|album|track|show|episode|audiobook)$/.test(name) || serial % 2 === 0;
  const members = Object.entries(depth > DEEPEST ? {} : properties).filter(([name]) => isSent(name));
  return Object.assign(
    {},
    ...parts,
    Object.fromEntries(
      members.map(([name, member]) => [name, example(member, serial, depth + 1, inList && name !== 'id')]),
    ),
  );
}

/** An envelope with its lists filled, and its links, tokens and totals telling the truth. */
function page(bodyOf, serials, more, nextUrl, total) {
  const fill = (pick, depth) => {
    const value = pick(bodyOf(0));
    if (Array.isArray(value)) return serials.map((serial) => pick(bodyOf(serial))[0]);
    if (!value || typeof value !== 'object' || depth > 2) return value;
    const member = (name) => {
      if (name === 'next') return more ? nextUrl : null;
      if (name === 'next_cursor') return more ? 'more' : '';
      if (name === 'has_more') return more;
      if (name === '_links') return [];
      if (/^(total|totalRecords|count)$/.test(name)) return total;
      if (name === 'pages') return PAGES;
      return name === 'cursors' ? {} : fill((body) => pick(body)[name], depth + 1);
    };
    return Object.fromEntries(Object.keys(value).map((name) => [name, member(name)]));
  };
  return fill((body) => body, 0);
}

/** A local service that answers each GET of a spec with made-up records. It reads the spec with another parser. */
export async function serveSpec(file, unsaid = () => ({})) {
  const spec = await SwaggerParser.dereference(file, { resolve: { external: false } });
  const routes = Object.entries(spec.paths)
    .filter(([, { get }]) => get)
    .map(([path, item]) => ({
      pattern: new RegExp(`^${path.replace(/\{.*?\}/g, '[^/]+')}$`),
      depth: path.split('{').length,
      item,
    }))
    .sort((a, b) => a.depth - b.depth);
  return serve(({ path, query }) => {
    const { item } = routes.find(({ pattern }) => pattern.test(path)) ?? {};
    if (!item) return reply(404);
    const parameters = [...(item.parameters ?? []), ...(item.get.parameters ?? [])];
    if (
      parameters.some(
        ({ name, required, in: place }) => required && place === 'query' && name !== 'token' && !(name in query),
      )
    )
      return reply(400);
    const { schema, content } = item.get.responses[200];
    const body = schema ?? content['application/json'].schema;
    const isPaged =
      parameters.some(({ name }) => /^(offset|cursor|page|after)$/.test(name)) || 'links' in example(body, 0);
    const position = query.second ?? query.cursor ?? query.offset;
    const index = /^\d+$/.test(position) ? position / PAGE_SIZE : position ? 1 : (query.page ?? 1) - 1;
    const total = PAGES * PAGE_SIZE;
    const all = Array.from({ length: total }, (_, at) => at + 1);
    const serials = isPaged ? all.slice(index * PAGE_SIZE, (index + 1) * PAGE_SIZE) : all;
    const more = isPaged && index < PAGES - 1;
    const answer = page(
      (serial) => example(body, serial),
      serials,
      more,
      `${path}?${new URLSearchParams({ ...query, second: 'yes' })}`,
      total,
    );
    return Array.isArray(answer) ? answer : { ...answer, ...unsaid(more) };
  });
}
