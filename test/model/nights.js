import { expect } from 'vitest';
import * as das from '../../src/index.ts';
import { editor } from './edits.js';
import { Model } from './model.js';
import { randomFrom } from './random.js';

const NIGHTS = Number(process.env.DAS_MODEL_NIGHTS ?? 10);
const COLUMNS = { id: 'integer', amount: 'integer', stamp: 'integer' };

/** Every stored value, das's own columns and ledger included. */
async function everything(shop) {
  const tables = ['das_shop.orders__history', 'das_shop.orders__current', '_das.loads', '_das.rejects'];
  const rows = tables.map((table) => `SELECT '${table}', to_json(t)::VARCHAR FROM ${table} AS t`);
  return shop.sql(`${rows.join(' UNION ALL ')} ORDER BY ALL`);
}

async function expectTables(shop, model, { keyed }, story) {
  const stored = await shop.sql(`
    SELECT 'current', id, amount, stamp, _deleted, _load_id, _seq FROM das_shop.orders__current UNION ALL
    SELECT 'version', id, amount, stamp, _deleted, _load_id, _seq FROM das_shop.orders ORDER BY _load_id, _seq`);
  const of = (kind) =>
    stored
      .filter(([it]) => it === kind)
      .map(([, id, amount, stamp, deleted]) => ({ row: { id, amount, stamp }, deleted }));
  expect(
    of('current')
      .map(({ row }) => model.print(row))
      .sort(),
    story,
  ).toEqual(model.current.map(model.print).sort());

  const history = (versions) => {
    const lines = versions.map(({ row, deleted }) => ({
      id: row.id,
      text: `${model.print(row)}${deleted ? ' deleted' : ''}`,
    }));
    // The sort is stable, so a key's versions keep their order.
    return keyed ? lines.sort((a, b) => a.id - b.id).map(({ text }) => text) : lines.map(({ text }) => text).sort();
  };
  expect(history(of('version')), story).toEqual(history(model.versions));
}

/** Lives through random nights of one resource, and holds das to the model after each. */
export async function liveThroughNights({ name, source, keyed, cursor = false, parts = false }, driver, seed) {
  const random = randomFrom(`${name} ${seed}`);
  const incremental = cursor && !driver.skipsUnchanged;
  const rules = {
    keyed,
    cursor,
    parts,
    incremental,
    stampCounts: cursor && random.chance(0.5),
    deadLetter: seed % 2 === 0,
    maxErrors: incremental ? 100 : random.pick([1, 100]),
    ignoreDeletes: !incremental && random.chance(0.15),
  };
  const { shop } = driver;
  const model = new Model(rules);
  const world = source({ driver, model, rules, random, edits: editor(random, rules) });
  shop.contract('orders', COLUMNS, {
    ...world.properties,
    key: keyed ? ['id'] : [],
    ...(cursor && { cursor: 'stamp', lookback: random.pick([0, 3]) }),
    ...(!rules.stampCounts && { hash_exclude: ['stamp'] }),
    ...(rules.deadLetter && { on_error: 'dead_letter', max_errors: rules.maxErrors }),
    ...(rules.ignoreDeletes && { deletes: 'ignore' }),
  });

  let story = JSON.stringify(rules);
  const exitCodes = [];
  const check = async (report, approved) => {
    const { exitCode, counts } = model.promote(approved);
    story += `\n  exit ${exitCode}${approved ? ', approved' : ''}`;
    exitCodes.push(exitCode);
    expect(report.exitCode, `${story}\n${JSON.stringify(report.problems)}`).toBe(exitCode);
    await expectTables(shop, model, rules, story);
    // How many rows a cursor reads again is not modelled.
    const { landed, rejected, ...versions } = counts;
    const [{ counts: counted, openRejects }] = report.resources;
    if (counted.new !== undefined) expect(counted, story).toMatchObject(incremental ? versions : counts);
    if (incremental) expect(openRejects > 0, story).toBe(model.openRejects > 0);
    else expect(openRejects, story).toBe(model.openRejects);
  };

  let nothingWaits = true;
  for (let night = 1; night <= NIGHTS; night++) {
    const { mustPromote, forget, ...events } = await world.night(exitCodes.at(-1), nothingWaits);
    story += `\nnight ${night}: ${JSON.stringify(events, (_, it) => (it?.id >= 100 ? 0 : it))}`;
    nothingWaits = forget !== undefined || mustPromote || night === NIGHTS || random.chance(0.8);
    if (forget) await check(await das.forget(shop.workspace(), 'shop.orders', { files: [forget] }));
    else if (nothingWaits) await check(await shop.ingest());
    else expect((await shop.land()).exitCode, story).toBe(0);
    if (nothingWaits && exitCodes.at(-1) === 4 && random.chance(0.6))
      await check(await shop[incremental ? 'ingest' : 'promote']({ allowMassDelete: true }), true);
  }

  const before = await everything(shop);
  expect((await shop.rebuild()).exitCode, story).toBe(exitCodes.at(-1));
  expect(await everything(shop), story).toEqual(before);
  shop.removeWarehouse();
  shop.remove('data');
  expect((await shop.rebuild()).exitCode, story).toBe(exitCodes.at(-1));
  expect(await everything(shop), story).toEqual(before);
}
