import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { freePort } from '../support/server.js';
import { meddler, onFirst } from './meddler.js';
import { largeFile, opened } from './suite.js';

const FINISH = /^POST .*\/large\?uploadId|^PUT .*\/large\?comp=blocklist/;
const loseAnswer = (incoming, _, pass) => pass().then(() => incoming.socket.destroy());
export const problemOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => ({ ...error.problems[0], all: inspect(error, { depth: 9 }) }),
  );

/** What every store in a bucket must do when things go wrong. */
export function faultSuite(server) {
  const behind = async (meddle, env) => {
    const [url, front] = [server().url(), await meddler(server(), meddle)];
    const store = await opened({ url, environment: { ...front.env, ...env } });
    return { ...front, store, direct: await opened({ url, environment: server().env }) };
  };

  test('a write whose answer is lost is known for ours', async () => {
    expect(await (await behind(onFirst(/^PUT .*\/key/, loseAnswer))).store.create('key', 'ours')).toBe(true);
    const { store, requests } = await behind(onFirst(FINISH, loseAnswer));
    expect(await store.create('large', largeFile())).toBe(true);
    expect(requests.filter((line) => FINISH.test(line))).toHaveLength(2);
  });

  test("a rival's write of the very same bytes is not taken for ours", async () => {
    const { store, direct } = await behind(onFirst(/^PUT .*\/key/, loseAnswer));
    await direct.create('key', 'same');
    expect(await store.create('key', 'same')).toBe(false);
  });

  test('a busy server, a silent one and a download that breaks off are tried again', async () => {
    const cutOff = async (incoming, outgoing, pass) => {
      const { status, headers, body } = await pass();
      outgoing.writeHead(status, headers).write(body.subarray(0, 3), () => incoming.socket.destroy());
    };
    for (const fault of [(_, outgoing) => outgoing.writeHead(503).end(), () => undefined, cutOff]) {
      const { store, direct } = await behind(onFirst(/^GET .*\/key/, fault), { DAS_STORE_TIMEOUT: '0.5' });
      await direct.create('key', 'the whole of it');
      expect(String(await store.withFiles(['key'], () => store.read('key')))).toBe('the whole of it');
    }
  });

  test('what a run wrote is not downloaded again, and closing leaves no copy', async () => {
    const { store, requests } = await behind();
    await store.create('part.jsonl.gz', 'rows');
    const path = await store.withFiles(['part.jsonl.gz'], async ([path]) => path);
    expect([String(await store.read('part.jsonl.gz')), existsSync(path)]).toEqual(['rows', true]);
    expect(requests.filter((line) => line.startsWith('GET'))).toEqual([]);
    await store.close();
    expect(existsSync(dirname(dirname(path)))).toBe(false);
  });

  test('a server that ignores the condition is refused before anything is written', async () => {
    const accept = (fits) => (incoming, outgoing) =>
      fits.test(`${incoming.method} ${incoming.url}`) &&
      outgoing
        .writeHead(incoming.url.includes('dastest') ? 201 : 200)
        .end(incoming.method === 'POST' ? '<CompleteMultipartUploadResult/>' : '');
    const { store, direct } = await behind(accept(/^PUT/));
    expect((await problemOf(store.create('key', 'x'))).message).toContain('ignores If-None-Match');
    const inBlocks = await behind(accept(/^POST .*uploadId|comp=blocklist/));
    expect(await inBlocks.store.create('key', 'x')).toBe(true);
    expect((await problemOf(inBlocks.store.create('large', largeFile()))).message).toContain('ignores If-None-Match');
    expect([await direct.list(''), await inBlocks.direct.list('')]).toEqual([[], ['key']]);
  });

  test('a missing bucket is no empty one, and a server that is down is named', async () => {
    const store = await opened({ url: server().url().replace('das', 'nowhere'), environment: server().env });
    for (const call of [
      () => store.read('a'),
      () => store.list(''),
      () => store.create('a', ''),
      () => store.remove('a'),
    ])
      expect(await problemOf(call())).toMatchObject({
        code: 'DAS502',
        help: expect.stringContaining('name of the bucket'),
      });
    const down = await opened({ url: server().url(), environment: server().envAt(await freePort()) });
    expect((await problemOf(down.list(''))).message).toContain('ECONNREFUSED');
  });

  test('a secret that the server echoes is not shown', async () => {
    const echo = `<Error><Code>Denied</Code><Message>bad key ${server().secret}</Message></Error>`;
    const { store } = await behind((_, outgoing) =>
      outgoing.writeHead(403, { 'content-type': 'application/xml' }).end(echo),
    );
    const { message, all } = await problemOf(store.read('key'));
    expect(message).toBe('cannot read the store: 403 Denied: bad key ***');
    expect(all).not.toContain(server().secret);
  });

  test('a key cannot lead out of its folder', async () => {
    const { store, requests } = await behind();
    for (const call of [() => store.replace('../x', ''), () => store.withFiles(['a/../../x'], async () => 0)])
      expect((await problemOf(call())).message).toContain('. or ..');
    expect(requests).toEqual([]);
  });
}
