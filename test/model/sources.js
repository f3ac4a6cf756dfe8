// Each source changes at random for a night, and tells the model what das should land.
import { project } from '../support/project.js';

const csv = (rows) =>
  `id,amount,stamp\n${rows.map(({ id, amount, stamp }) => `${id ?? ''},${amount},${stamp}\n`).join('')}`;

/** A driver gives a workspace, and a way to make its source hold some rows. */
export const csvDriver = (shop = project()) => {
  return { shop, put: (rows, name = 'orders.csv') => shop.write(`data/${name}`, csv(rows)), skipsUnchanged: true };
};

/** One file or table, replaced each night. */
export function single({ driver, edits, model, rules, random }) {
  let rows = edits.some();
  let landed;
  return {
    async night() {
      // A cursor cannot see a row come back with its old stamp; das finds it by its key, if that key was deleted.
      let isStale = false;
      const mayBeStale = ({ id }) => {
        isStale = true;
        return !rules.incremental || !model.current.some((row) => row.id === id);
      };
      if (landed === undefined || random.chance(0.9)) rows = edits.edit(rows, mayBeStale);
      await driver.put(rows);
      const files = [{ name: 'orders', rows }];
      const mustPromote = rules.incremental && (isStale || !model.accepts(files));
      if (!driver.skipsUnchanged || csv(rows) !== landed) model.land(files);
      landed = csv(rows);
      return { mustPromote, rows };
    },
  };
}

/** A whole new file each night, and now and then a corrected or a late one. */
export function snapshots({ driver, edits, model, random }) {
  let rows = edits.some();
  let day = 6;
  return {
    properties: { spec_ref: { path: 'day_*.csv' }, files: 'snapshots' },
    async night() {
      const first = day === 6;
      const event = first ? 'one' : random.weighted({ one: 5, two: 2, corrected: 2, late: 2, archived: 1 });
      if (event === 'late') await driver.put(edits.some(), `day_${day - 1}.csv`);
      if (event === 'archived') driver.shop.remove(`data/day_${day}.csv`);
      for (let left = { two: 2, late: 0 }[event] ?? 1; left > 0; left--) {
        const before = csv(rows);
        rows = edits.edit(rows);
        if (event !== 'corrected') day += 2;
        await driver.put(rows, `day_${day}.csv`);
        if (event !== 'corrected' || csv(rows) !== before) model.land([{ name: day, rows }]);
      }
      return { event, rows };
    },
  };
}

/** Files that add up, and that are corrected, renamed, archived and forgotten. */
export function parts({ driver, edits, model, random }) {
  const { shop } = driver;
  const standing = new Map();
  const inFolder = new Set();
  const contents = new Set();
  let last = 6;
  const fileOf = (number) => `part_${number}.csv`;
  const files = () => [...standing].sort(([a], [b]) => a - b).map(([name, rows]) => ({ name, rows }));
  const usedNames = new Set();
  const nextName = () => (last += 3);
  const gapName = () =>
    Array.from({ length: last }, (_, number) => number).findLast((it) => !usedNames.has(it) && it % 3) ?? nextName();
  const place = (number, rows) => {
    standing.set(number, rows);
    inFolder.add(number);
    usedNames.add(number);
    driver.put(rows, fileOf(number));
  };
  /** Equal content would be taken for a rename, or for no change. */
  const deliver = (number, base) => {
    let rows = edits.edit(base);
    while (contents.has(csv(rows))) rows = edits.edit(rows);
    contents.add(csv(rows));
    place(number, rows);
  };
  const takeOut = (number) => inFolder.delete(number) && shop.remove(`data/${fileOf(number)}`);
  const weights = { one: 4, two: 3, early: 2, corrected: 4, renamed: 2, archived: 1, forgotten: 2 };

  return {
    properties: { spec_ref: { path: 'part_*.csv' } },
    async night(lastExitCode, nothingWaits) {
      const refused = lastExitCode === 6;
      let event = inFolder.size === 0 ? 'two' : refused && random.chance(0.8) ? 'repaired' : random.weighted(weights);
      if (event === 'forgotten' && (!nothingWaits || lastExitCode === 4)) event = 'one';
      const target = random.pick([...inFolder]);
      if (event === 'archived') {
        takeOut(target);
        return { event, target };
      }
      if (event === 'forgotten') {
        standing.delete(target);
        // The file stays in the folder, and must not come back by itself.
        inFolder.delete(target);
        model.land(files(), { byUser: true });
        return { event, target, forget: fileOf(target) };
      }
      if (event === 'two') deliver(nextName(), edits.some());
      if (event === 'one' || event === 'two') deliver(nextName(), edits.some());
      if (event === 'early') deliver(gapName(), edits.some());
      if (event === 'corrected') deliver(target, standing.get(target));
      if (event === 'repaired') {
        const broken = files().filter(({ rows }) => csv(edits.repair(rows)) !== csv(rows));
        if (broken.length === 0) return { event };
        for (const { name, rows } of broken) {
          const mended = edits.repair(rows);
          if (contents.has(csv(mended))) deliver(name, mended);
          else place(name, mended);
          contents.add(csv(mended));
        }
      }
      if (event === 'renamed') {
        const rows = standing.get(target);
        takeOut(target);
        standing.delete(target);
        place(random.chance(0.5) ? nextName() : gapName(), rows);
      }
      model.land(files());
      return { event, target, files: files() };
    },
  };
}
