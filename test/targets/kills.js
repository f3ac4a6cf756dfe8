import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { startCli } from '../support/durability.js';
import { scratchFolder } from '../support/project.js';
import { ordersOn } from './targets.js';

const KILLS = Number(process.env.DAS_KILLS ?? 3);

/** Gives the way to put the landing zone and the target back as they are now. */
export function saved(shop) {
  const copy = scratchFolder();
  const carry = (from, to) => {
    for (const name of ['landing', ...shop.paths]) {
      rmSync(join(to, name), { recursive: true, force: true });
      if (existsSync(join(from, name))) cpSync(join(from, name), join(to, name), { recursive: true });
    }
  };
  carry(shop.root, copy);
  return () => carry(copy, shop.root);
}

/** Kills `das promote` at moments spread over its work. Each time it has done all or nothing, and a rerun ends it. */
export async function survivesKills(target) {
  const shop = ordersOn(target);
  await shop.night(['a', 1, 'x'], ['b', 'bad', 'y'], ['c', 3, 'z']);
  shop.deliver(['a', 2, 'x', 'w'], ['b', 2, 'y'], ['d', 'bad']);
  await shop.land();
  const [before, restore] = [await shop.state(), saved(shop)];
  const start = async () => {
    const run = startCli(shop.root, 'promote');
    await run.prints('promoting');
    return { ...run, at: performance.now() };
  };
  const whole = await start();
  await whole.prints('landed');
  const lasts = performance.now() - whole.at;
  expect(await whole.ended).toMatchObject({ code: 0 });
  const after = await shop.state();
  expect(after).not.toEqual(before);

  const codes = [];
  for (let kill = 0; kill < KILLS; kill++) {
    restore();
    const run = await start();
    await sleep((lasts * kill) / KILLS);
    run.child.kill('SIGKILL');
    codes.push((await run.ended).code);
    expect([before, after]).toContainEqual(await shop.state());
    expect(await shop.promote()).toMatchObject({ exitCode: 0 });
    expect(await shop.state()).toEqual(after);
  }
  expect(codes).toContain('SIGKILL');
}
