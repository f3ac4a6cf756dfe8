import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { validate } from '../src/index.ts';
import { CORPUS, corpusFiles } from './support/corpus.js';
import { odcsErrors } from './support/odcs.js';
import { bootstrapped } from './support/openapi.js';
import { project } from './support/project.js';

const resource = (key, path, response_path, pagination, more) => ({
  key,
  endpoint: { path, ...(response_path && { response_path }), ...(pagination && { pagination }), ...more },
});
const nextUrl = (next_path, size) => ({ type: 'next_url', next_path, ...(size && { size_param: 'limit', size }) });
const token = (param, next_path) => ({ type: 'token', param, next_path, size_param: 'limit', size: 100 });
const offset = { type: 'offset', param: 'offset', size_param: 'limit', size: 100 };
const under = (parent, params) => ({ parent: { resource: parent, params } });
const PETSTORE = [
  1,
  'bearer',
  {
    pet: resource(['id'], '/pet/findByStatus', undefined, undefined, {
      params: { status: ['available', 'pending', 'sold'] },
    }),
  },
];

/** How many resources, which login, and the resources that most users come for. */
const EXPECTED = {
  'petstore-2.0.json': PETSTORE,
  'petstore-3.0.yaml': PETSTORE,
  'train-travel-3.1.yaml': [
    2,
    'oauth2_refresh',
    {
      stations: {
        ...resource(['id'], '/stations', '$.data', nextUrl('links.next')),
        columns: { id: 'uuid!', name: 'varchar!', timezone: 'varchar?' },
      },
    },
  ],
  'pollenrapporten.yml': [
    5,
    undefined,
    {
      forecasts: resource(['id'], '/v1/forecasts', '$.items', { ...offset, total_path: '_meta.totalRecords' }),
      pollen_count: { key: [], columns: { pollen_id: 'uuid', daily_count: 'bigint', date: 'timestamptz!' } },
    },
  ],
  'pokeapi.yml': [
    48,
    undefined,
    {
      pokemon: { key: ['id'], endpoint: { path: '/api/v2/pokemon/' } },
      ability: resource(['id'], '/api/v2/ability/', '$.results', nextUrl('next', 100)),
      berry: resource(['id'], '/api/v2/berry/', undefined, offset),
    },
  ],
  'asana.yaml': [
    38,
    'bearer',
    {
      workspaces: resource(['gid'], '/workspaces', '$.data', token('offset', 'next_page.offset')),
      project_tasks: resource(
        ['project_gid', 'gid'],
        '/projects/{project_gid}/tasks',
        '$.data',
        token('offset', 'next_page.offset'),
        under('projects', { project_gid: 'gid' }),
      ),
    },
  ],
  'spotify.json': [
    22,
    'oauth2_refresh',
    {
      me_tracks: resource(['track.id'], '/me/tracks', '$.items', nextUrl('next', 50)),
      me_following: resource(['id'], '/me/following', '$.artists.items', nextUrl('artists.next', 50), {
        params: { type: 'artist' },
      }),
      playlist_tracks: resource(
        [],
        '/playlists/{playlist_id}/tracks',
        '$.items',
        nextUrl('next', 100),
        under('me_playlists', { playlist_id: 'id' }),
      ),
    },
  ],
  'slack.yaml': [
    16,
    'oauth2_refresh',
    {
      users: {
        ...resource(['id'], '/users.list', '$.members', token('cursor', 'response_metadata.next_cursor')),
        columns: { is_bot: 'boolean!', profile: 'struct!' },
      },
      conversations: resource(
        ['id'],
        '/conversations.list',
        '$.channels',
        token('cursor', 'response_metadata.next_cursor'),
      ),
      files: resource(['id'], '/files.list', '$.files', { type: 'page', param: 'page', size_param: 'count' }),
    },
  ],
};

describe.skipIf(!CORPUS)('published specs (skipped without DAS_CORPUS)', () => {
  test.each(corpusFiles('openapi'))(
    '$file gives valid contracts, and accounts for every GET',
    async ({ path, getOperations }) => {
      const [count, login, pinned] = EXPECTED[basename(path)];
      const shop = project({ url: 'http://127.0.0.1:9', type: 'openapi' });
      const { contracts, skipped, notices } = await bootstrapped(shop, { spec: path });
      expect(contracts).toMatchObject(pinned);
      expect([Object.keys(contracts).length, Object.keys(skipped).length]).toEqual([count, getOperations - count]);
      expect(/auth: \{ type: (\w+)/.exec(notices.join())?.[1]).toBe(login);
      expect(Object.values(contracts).flatMap(({ source }) => odcsErrors(source))).toEqual([]);
      expect(await validate(shop.workspace())).toMatchObject({ contracts: count, problems: [] });
    },
  );
});
