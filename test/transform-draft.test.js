import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { reply, serve } from './support/http-server.js';
import { ingested, ORDERS, shopWithModels } from './support/models.js';
import { project } from './support/project.js';

const KEY = 'sk-test-0123456789';
const GOOD = `SELECT sum(amount) AS total FROM ${ORDERS}`;

const chat = (text, end = 'stop') => ({
  choices: [{ message: { role: 'assistant', content: text }, finish_reason: end }],
});
const CHAT = {
  path: '/v1/chat/completions',
  headers: { authorization: `Bearer ${KEY}` },
  body: {
    model: 'm-1',
    messages: ['system', 'user', 'assistant', 'user'].map((role) => ({ role, content: expect.any(String) })),
  },
  answer: chat,
};
const PARTS = [{ text: expect.any(String) }];
const PROVIDERS = {
  openai: { ...CHAT, variable: 'OPENAI_API_KEY' },
  qwen: { ...CHAT, variable: 'DASHSCOPE_API_KEY' },
  compatible: { ...CHAT, variable: 'OWN_KEY', more: ', api_key_env: OWN_KEY' },
  anthropic: {
    variable: 'ANTHROPIC_API_KEY',
    path: '/v1/messages',
    headers: { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' },
    body: { model: 'm-1', max_tokens: 8192, system: expect.any(String), messages: CHAT.body.messages.slice(1) },
    answer: (text) => ({
      content: [
        { type: 'thinking', thinking: 'hm' },
        { type: 'text', text },
      ],
      stop_reason: 'end_turn',
    }),
  },
  gemini: {
    variable: 'GEMINI_API_KEY',
    path: '/v1/models/m-1:generateContent',
    headers: { 'x-goog-api-key': KEY },
    body: {
      systemInstruction: { parts: PARTS },
      contents: ['user', 'model', 'user'].map((role) => ({ role, parts: PARTS })),
    },
    answer: (text) => ({
      candidates: [{ content: { parts: [{ text: 'hm', thought: true }, { text }] }, finishReason: 'STOP' }],
    }),
  },
};

async function drafting(provider, answers, make = shopWithModels) {
  const { variable, more = '' } = PROVIDERS[provider];
  const { url, requests } = await serve(() => (answers.length > 1 ? answers.shift() : answers[0]));
  const shop = await make({ shop: project({ env: { [variable]: KEY } }) });
  shop.write(
    'das.yaml',
    `${shop.read('das.yaml')}\nllm: { provider: ${provider}, model: m-1, base_url: "${url}/v1/"${more} }`,
  );
  return { ...shop, requests, draft: (options) => das.draftModel(shop.workspace(), 'total\nsales', options) };
}

test.each(Object.keys(PROVIDERS))('%s is asked in its own protocol, and told what was wrong', async (provider) => {
  const { answer, path, headers, body } = PROVIDERS[provider];
  const shop = await drafting(
    provider,
    [`SELECT amout FROM ${ORDERS}`, `Sorry:\n\`\`\`sql\n${GOOD}\n\`\`\``].map((text) => answer(text)),
  );
  const { file, tries } = await shop.draft();
  expect([file, tries]).toEqual(['transforms/gold/total_sales.sql.draft', 2]);
  expect(shop.read(file)).toBe(`-- Drafted by m-1 from: total sales\n${GOOD}\n`);
  const [, second] = shop.requests;
  expect(second).toMatchObject({ method: 'POST', url: path, headers });
  expect(JSON.parse(second.body)).toEqual(body);
  expect(second.body).toMatch(/amount decimal\(12,3\).*amout.{1,3} not found/);
});

test('no row is sent and nothing is changed, whatever the answers try; a run neither asks nor uses the draft', async () => {
  const tries = [
    "FROM read_csv('data/customers.csv')",
    'DELETE FROM das_shop.orders',
    'SELECT email::INTEGER AS n FROM das_shop.customers',
    GOOD,
  ];
  const shop = await drafting(
    'openai',
    tries.map((text) => chat(text)),
    ingested,
  );
  const { code, stderr } = await shop.cli('transform', 'draft', 'emails', '--name', 'gold.e');
  expect([code, stderr]).toEqual([0, expect.stringContaining('wrote transforms/gold/e.sql.draft;')]);
  expect((await shop.draft({ name: 'gold.e', from: ['shop.orders'] })).file).toBe('transforms/gold/e.sql.draft2');
  expect(shop.requests.at(-1).body).not.toMatch('customers__current');
  expect((await das.run(shop.workspace())).resources.map(({ resource }) => resource)).toEqual([
    'shop.customers',
    'shop.orders',
  ]);
  expect(shop.requests).toHaveLength(4);
  expect(JSON.stringify(shop.requests)).not.toMatch(/example\.com|Ada|5\.25/);
  expect(await shop.sql('SELECT count(*) FROM das_shop.orders')).toEqual([['3']]);
});

test.each([
  ['a refused key', reply(401, { error: `bad key ${KEY}` }), /answered 401.*bad key \*\*\*/, 1],
  ['a redirect', reply(307, '', { location: '/elsewhere' }), /answered 307/, 1],
  ['a rate limit', reply(429, '', { 'retry-after': '0' }), /answered 429/, 3],
  ['a login page', reply(200, '<html>'), /did not answer in JSON/, 1],
  ['a blocked answer', chat(GOOD, 'PROHIBITED_CONTENT'), /cut its answer short/, 1],
  ['half an answer', chat(GOOD, 'length'), /cut its answer short/, 1],
  ['answers that never bind', chat('FROM nowhere.at_all'), /none of 4 answers.*no table nowhere.at_all/, 4],
])('after %s, the cause is named and no file is written', async (_, answer, message, requests) => {
  const shop = await drafting('openai', [answer]);
  const { problems } = await shop.draft().catch((error) => error);
  expect(JSON.stringify(problems)).toMatch(message);
  expect([shop.requests.length, existsSync(shop.path('transforms'))]).toEqual([requests, false]);
});
