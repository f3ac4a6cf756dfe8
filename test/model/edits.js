// Few keys and few amounts, so that A-B-A and collisions come often.
const IDS = [1, 2, 3, 4, 5, 6];
const AMOUNTS = ['10', '20', '30'];
const BAD_AMOUNT = 'ten';
/** Enough rows that losing them is a mass delete while others stay. */
const BULK = Array.from({ length: 110 }, (_, index) => 100 + index);

/** Gives a function from one night's rows to the next night's. */
export function editor(random, { cursor, incremental, keyed }) {
  let clock = 0;
  const removed = [];
  const row = (id, amount = random.pick(AMOUNTS)) => ({ id, amount, stamp: ++clock });
  const isBulk = ({ id }) => id >= BULK[0];
  const any = (rows) => random.pick(rows.filter((it) => !isBulk(it)));
  const without = (rows, id) => rows.filter((it) => it.id !== id);
  const put = (rows, fresh) => [...without(rows, fresh.id), fresh];
  const remove = (rows, isGone) => {
    removed.push(...rows.filter((it) => isGone(it) && !isBulk(it) && it.id !== null && it.amount !== BAD_AMOUNT));
    return rows.filter((it) => !isGone(it));
  };

  const edits = {
    upsert: (rows) => put(rows, row(random.pick(IDS))),
    update: (rows, target) => put(rows, row(target.id)),
    delete: (rows, target) => remove(rows, ({ id }) => id === target.id),
    restore(rows, _, mayBeStale) {
      const old = random.pick(removed.filter(({ id }) => !rows.some((it) => it.id === id)));
      if (!old) return rows;
      return put(rows, mayBeStale(old) ? old : row(old.id, old.amount));
    },
    duplicate: (rows, target) => [...rows, target],
    sameKey: (rows, target) => [
      ...rows,
      row(target.id),
      ...(random.chance(0.5) ? [row(target.id, target.amount)] : []),
    ],
    badValue: (rows) => put(rows, row(random.pick(IDS), BAD_AMOUNT)),
    noKey: (rows) => [...rows, row(null)],
    bulk: (rows) => (rows.some(isBulk) ? remove(rows, isBulk) : [...rows, ...BULK.map((id) => row(id))]),
    empty: (rows) => remove(rows, () => true),
  };
  const weights = {
    upsert: 10,
    update: 10,
    delete: 5,
    restore: 6,
    duplicate: 3,
    badValue: 5,
    noKey: 2,
    bulk: 4,
    empty: 4,
  };
  // A source that is read by cursor has one row for each key.
  if (!incremental) weights.sameKey = cursor || !keyed ? 6 : 1;

  const repair = (rows) => {
    const mended = rows.filter(({ id }) => id !== null).map((it) => (it.amount === BAD_AMOUNT ? row(it.id) : it));
    return keyed && (!cursor || incremental) ? [...new Map(mended.map((it) => [it.id, it])).values()] : mended;
  };
  const edit = (before, mayBeStale = () => true) => {
    let rows = random.chance(0.7) ? repair(before) : before;
    for (let left = 1 + random.below(3); left > 0; left--) {
      const name = random.weighted(weights);
      rows = edits[name](rows, any(rows) ?? row(random.pick(IDS)), mayBeStale);
    }
    return random.shuffled(rows);
  };
  const some = () => IDS.filter(() => random.chance(0.6)).map((id) => row(id));
  return { edit, repair, some };
}
