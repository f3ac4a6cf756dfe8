import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/run/stores.ts';
import { scratchFolder } from '../../test/support/project.js';

export async function opened(address) {
  const store = await openStore({ environment: {}, ...address }, 'the store');
  onTestFinished(store.close);
  return store;
}

/** Large enough to go up in three blocks. */
export function largeFile() {
  const [file, bytes] = [join(scratchFolder(), 'large'), Buffer.alloc(17 * 1024 * 1024, randomBytes(1021))];
  writeFileSync(file, bytes);
  return { file, bytes };
}

const text = async (store, key) => (await store.read(key))?.toString();
const keysOf = async (objects) => (await objects).map(({ key }) => key);

/** What every store must do. `newAddress` gives an empty one. */
export function storeSuite(newAddress) {
  test('what was never written is absent', async () => {
    const store = await opened(newAddress());
    await store.remove('a/b');
    expect([await store.read('a/b'), await store.list(''), await store.folders('a')]).toEqual([undefined, [], []]);
  });

  test('create writes once, replace overwrites, and remove frees the key', async () => {
    const store = await opened(newAddress());
    const key = 'a/part.jsonl.gz';
    expect([await store.create(key, 'first'), await store.create(key, 'first')]).toEqual([true, false]);
    const [before] = await store.objects('a');
    await store.replace(key, 'other');
    expect(await text(store, key)).toBe('other');
    expect((await store.objects('a'))[0].version).not.toBe(before.version);
    await store.remove(key);
    expect(await store.read(key)).toBeUndefined();
    expect(await store.create(key, '')).toBe(true);
    expect([await text(store, key), await store.list('')]).toEqual(['', [key]]);
  });

  test('of racing writers exactly one wins, and its bytes stay', async () => {
    const address = newAddress();
    const stores = await Promise.all(Array.from({ length: 6 }, () => opened(address)));
    for (const key of ['a', 'b', 'c']) {
      const won = await Promise.all(stores.map((store, index) => store.create(key, `writer ${index}`)));
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(await text(stores[0], key)).toBe(`writer ${won.indexOf(true)}`);
    }
  });

  test('a large file is written whole and once, and is read in ranges', async () => {
    const address = newAddress();
    const [writer, reader, { file, bytes }] = [await opened(address), await opened(address), largeFile()];
    await writer.create('taken', 'small');
    expect([await writer.create('large', { file }), await writer.create('taken', { file })]).toEqual([true, false]);
    expect((await reader.read('large')).equals(bytes)).toBe(true);
    const edge = 8 * 1024 * 1024;
    expect(await reader.readRange('large', edge - 5, edge + 5)).toEqual(bytes.subarray(edge - 5, edge + 5));
    expect([await text(reader, 'taken'), existsSync(file)]).toEqual(['small', true]);
  });

  test('names stay as they are', async () => {
    const store = await opened(newAddress());
    const names = ['a b+c', '100%25', 'å😀', 'x=1&y=2#z', "(it's)!", '<&amp;>', '007', 'q?*', 'end '];
    const keys = names.map((name) => `f ${name}/${name}`).sort();
    for (const key of keys) await store.create(key, key);
    expect(await keysOf(store.objects(''))).toEqual(keys);
    expect(await store.folders('')).toEqual(names.map((name) => `f ${name}`).sort());
    for (const key of keys) expect([await text(store, key), await store.list(key.split('/')[0])]).toEqual([key, [key]]);
  });

  test('a listing has sizes and times, keeps to its folder, and can start late or stay shallow', async () => {
    const store = await opened(newAddress());
    for (const key of ['log/2', 'log/1', 'log/3', 'log/deep/4', 'logs/5']) await store.create(key, key);
    const all = await store.objects('log');
    expect(all.map(({ key, bytes }) => `${key} ${bytes}`)).toEqual(['log/1 5', 'log/2 5', 'log/3 5', 'log/deep/4 10']);
    expect(Math.abs(all[0].modified - Date.now())).toBeLessThan(600_000);
    expect(await keysOf(store.objects('log', { after: 'log/1', shallow: true }))).toEqual(['log/2', 'log/3']);
    expect([await store.folders(''), await store.folders('log')]).toEqual([['log', 'logs'], ['deep']]);
  });

  test("objects are local files while they are asked for, and a missing one's file is missing", async () => {
    const address = newAddress();
    const [writer, reader] = [await opened(address), await opened(address)];
    const keys = ['t/a.parquet', 't/gone.parquet'];
    const seen = (store) =>
      store.withFiles(keys, async (paths) => {
        expect(paths).toEqual(keys.map(store.localPath));
        return paths.map((path) => existsSync(path) && readFileSync(path, 'utf8'));
      });
    await writer.create(keys[0], 'one');
    expect([await seen(writer), await seen(reader)]).toEqual([
      ['one', false],
      ['one', false],
    ]);
    await reader.replace(keys[0], 'two');
    await writer.create(keys[1], 'back');
    expect(await seen(reader)).toEqual(['two', 'back']);
  });
}
