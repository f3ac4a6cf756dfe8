import { filter as parseV4Filter } from 'odata-v4-parser';
import { reply, serve } from './http-server.js';
import { project } from './project.js';

/** `$metadata` around the text of its schemas. */
export function edmx(schemas, version = 4) {
  return `<edmx:Edmx Version="${version === 4 ? '4.0' : '1.0'}" xmlns:edmx="e" xmlns:m="m" xmlns:sap="s">
    <edmx:DataServices ${version === 4 ? '' : `m:DataServiceVersion="${version}.0"`}>${schemas}</edmx:DataServices></edmx:Edmx>`;
}

/** One set, `Orders`. A property is an Edm type, with any facets after it: `Decimal Scale="2"`. */
export function ordersMetadata({ properties, key = ['Id'], version = 4, namespace = 'Shop', extra = '' }) {
  const declared = Object.entries(properties).map(([name, spelled]) => {
    const [type, ...facets] = spelled.split(' ');
    return `<Property Name="${name}" Type="${type.includes('.') ? type : `Edm.${type}`}" ${facets.join(' ')}/>`;
  });
  return edmx(
    `<Schema Namespace="${namespace}">${extra}
      <EntityType Name="Order"><Key>${key.map((name) => `<PropertyRef Name="${name}"/>`).join('')}</Key>${declared.join('')}</EntityType>
      <EntityContainer Name="Service"><EntitySet Name="Orders" EntityType="${namespace}.Order"/></EntityContainer></Schema>`,
    version,
  );
}

const TOKEN = /[\w.]*'(?:[^']|'')*'|[()]|[^\s()]+/g;
const TESTS = { eq: [0], ne: [-1, 1, NaN], gt: [1], ge: [0, 1], lt: [-1], le: [-1, 0] };

function comparable(value) {
  if (typeof value !== 'string') return value ?? null;
  if (value.startsWith('/Date(')) return Number.parseInt(value.slice(6), 10);
  return /^\d{4}-\d\d-\d\d/.test(value) ? Date.parse(/T[\d:.]+$/.test(value) ? `${value}Z` : value) : value;
}

/** NaN where only one side is null. */
function compare(left, right) {
  const [a, b] = [comparable(left), comparable(right)];
  if (a === b) return 0;
  return a === null || b === null ? NaN : a < b ? -1 : 1;
}

/** A `$filter` of comparisons as a function of a row. A v4 filter must first pass odata-v4-parser. */
function predicate(filter, version) {
  if (version === 4 && parseV4Filter(filter).next !== filter.length) throw new Error(`no v4 filter: ${filter}`);
  const tokens = filter.match(TOKEN);
  const constantOf = (token) => {
    if (token.endsWith("'")) return token.slice(token.indexOf("'") + 1, -1).replaceAll("''", "'");
    return /^(null|true|false|-?[\d.]+[LMdf]?)$/.test(token) ? JSON.parse(token.replace(/[LMdf]$/, '')) : token;
  };
  const chain = (word, part, combine) => () => {
    const parts = [part()];
    while (tokens[0] === word && tokens.shift()) parts.push(part());
    return (row) => parts[combine]((test) => test(row));
  };
  const single = () => {
    const first = tokens.shift();
    if (first === 'not')
      return (
        (test) => (row) =>
          !test(row)
      )(single());
    if (first === '(') return [either(), tokens.shift()][0];
    const [outcomes, value] = [TESTS[tokens.shift()], constantOf(tokens.shift())];
    return (row) => outcomes.includes(compare(row[first], value));
  };
  const either = chain('or', chain('and', single, 'every'), 'some');
  return either();
}

const ENVELOPES = {
  2: (results, total, next) => ({ d: { results, __count: total?.toString(), __next: next } }),
  3: (value, total, next) => ({ 'odata.count': total?.toString(), value, 'odata.nextLink': next }),
  4: (value, total, next) => ({ '@odata.count': total, value, '@odata.nextLink': next }),
  4.01: (value, total, next) => ({ '@count': total, value, '@nextLink': next }),
};

/**
 * A service with the set `Orders`, which can misbehave, and a workspace that reads it. The options stay on the service,
 * and can be changed between runs.
 * - `pageSize` with `links`: `offset`, `key`, or `none` to cut an answer short in silence.
 * - `refuses` and `ignores`: names of query options. `refuses` may also hold patterns for the whole query.
 * - `before(request)` runs first, and may answer in the service's place.
 */
export async function odataShop({ settings = '', contract, bootstrap = true, source, ...options }) {
  const service = {
    version: 4,
    key: ['Id'],
    pageSize: Infinity,
    links: 'offset',
    refuses: [],
    ignores: [],
    ...options,
  };
  const { url, requests } = await serve(
    async (request) => (await service.before?.(request)) ?? answer(service, request),
  );
  const shop = project({ url: `${url}/svc`, type: 'odata', ...source });
  const append = (file, text) => shop.write(file, shop.read(file) + text);
  append('contracts/shop/_source.yml', `retries: 0\n${settings}\n`);
  if (bootstrap) await shop.bootstrap();
  /** Adds `das.*` properties to the bootstrapped contract. */
  const set = (properties) => {
    for (const [name, value] of Object.entries(properties))
      append('contracts/shop/orders.odcs.yaml', `  - property: das.${name}\n    value: ${JSON.stringify(value)}\n`);
  };
  if (contract) set(contract);
  return {
    ...shop,
    url,
    service,
    requests,
    set,
    filters: () => requests.flatMap(({ query }) => query.$filter ?? []),
    current: (columns = 'id') => shop.sql(`SELECT ${columns} FROM das_shop.orders__current ORDER BY ALL`),
  };
}

function answer(service, { path, query: asked }) {
  const { version, key, pageSize, links, refuses, ignores } = service;
  if (path.endsWith('$metadata'))
    return reply(200, service.metadata ?? ordersMetadata({ ...service, version: Math.floor(version) }));
  const spelled = Object.entries(asked)
    .map((pair) => pair.join('='))
    .join('&');
  const foreign = version >= 4 ? '$inlinecount' : '$count';
  if ([foreign, ...refuses].some((option) => (typeof option === 'string' ? option in asked : option.test(spelled))))
    return reply(400, { error: { message: 'that option is not supported' } });
  const query = Object.fromEntries(Object.entries(asked).filter(([name]) => !ignores.includes(name)));

  let rows = query.$filter ? service.rows.filter(predicate(query.$filter, Math.floor(version))) : [...service.rows];
  for (const [name, direction] of (query.$orderby?.split(',') ?? []).map((term) => term.split(' ')).reverse())
    rows.sort((a, b) => (compare(a[name], b[name]) || (b[name] === null) - (a[name] === null)) * (direction ? -1 : 1));
  const count = service.count?.(rows.length) ?? rows.length;
  if (path.endsWith('/$count')) return service.countsApart ? reply(200, String(count)) : reply(404);
  const total = query.$count || query.$inlinecount ? count : undefined;
  const [skip, top] = [Number(query.$skip ?? 0), Number(query.$top ?? Infinity)];
  rows = rows.slice(skip, skip + top);
  const token = query.$skiptoken;
  const start = !token
    ? 0
    : links === 'key'
      ? rows.filter((row) => row[key[0]] <= JSON.parse(token)).length
      : Number(token);
  const page = rows.slice(start, start + pageSize);
  const $skiptoken = links === 'key' ? JSON.stringify(page.at(-1)?.[key[0]]) : start + pageSize;
  const next =
    links !== 'none' && start + pageSize < rows.length
      ? `Orders?${new URLSearchParams({ ...asked, $skiptoken })}`
      : undefined;
  const isSelected = ([name]) => query.$select?.split(',').includes(name) ?? true;
  const shown = page.map((row) => Object.fromEntries(Object.entries(row).filter(isSelected)));
  // `{ raw: '1.10' }` stands for a bare number, with just those digits.
  return reply(200, JSON.stringify(ENVELOPES[version](shown, total, next)).replace(/\{"raw":"([^"]*)"\}/g, '$1'));
}
