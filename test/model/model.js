// What das should do, in plain arrays and maps. It shares no code with src/.
// A row is { id, amount, stamp }; an id of null, or an amount that is no number, makes it bad.

const groupBy = (items, by) => {
  const groups = new Map();
  for (const item of items) groups.set(by(item), [...(groups.get(by(item)) ?? []), item]);
  return groups;
};

export class Model {
  /** Every version, oldest first: { row, deleted }. */
  versions = [];
  current = [];
  openRejects = 0;
  /** The loads that wait, or the last one if it was refused. Each is the whole resource, as a list of files. */
  #queue = [];
  #promotedFiles = [];
  #rules;

  /** `rules`: keyed, cursor, stampCounts, parts, deadLetter, maxErrors, ignoreDeletes. */
  constructor(rules) {
    this.#rules = rules;
  }

  /** What makes two rows the same version. */
  print = ({ id, amount, stamp }) => `${id}|${amount}${this.#rules.stampCounts ? `|${stamp}` : ''}`;

  /** A file is { name, rows }; the same `rows` array means the same delivery. */
  land(files, { byUser = false } = {}) {
    this.#queue = [...this.#queue.filter(({ refused }) => !refused), { files, byUser }];
  }

  /** Gives the exit code, and what the promoted loads counted. */
  promote(approved = false) {
    const counts = { landed: 0, new: 0, changed: 0, deleted: 0, rejected: 0, restored: 0 };
    let exitCode = 0;
    for (const load of this.#queue) {
      const effect = this.#effect(load.files, approved || load.byUser);
      exitCode = effect.exitCode;
      load.refused = exitCode !== 0;
      if (load.refused) continue;
      for (const name of Object.keys(counts)) counts[name] += effect.counts[name];
      this.versions.push(...effect.versions);
      this.current = effect.current;
      this.openRejects = effect.openRejects;
      this.#promotedFiles = load.files;
    }
    this.#queue = exitCode ? this.#queue.slice(-1) : [];
    return { exitCode, counts };
  }

  /** Whether these files, as the only load that waits, would promote unasked. */
  accepts(files) {
    return this.#queue.length === 0 && this.#effect(files, false).exitCode === 0;
  }

  #effect(files, approved) {
    const { keyed, deadLetter, maxErrors } = this.#rules;
    const entries = this.#entries(files);
    const bad = entries.filter((entry) => entry.bad);
    const rejected = bad.filter(({ fresh }) => fresh).length;
    if (deadLetter ? rejected > maxErrors : bad.length > 0) return { exitCode: 6 };

    const onTop = this.#onlyAdds(files);
    const { added, gone, current } = keyed ? this.#byKey(entries, onTop) : this.#byCount(entries, onTop);
    const live = this.current.length;
    if (!approved && gone.length > 0 && (gone.length === live || (gone.length > 100 && gone.length > live / 2)))
      return { exitCode: 4 };
    const overtaken = (entry) =>
      keyed && entry.row.id !== null && entries.some((it) => it.row.id === entry.row.id && this.#order(it, entry) > 0);
    return {
      exitCode: 0,
      current,
      versions: [...added.map(({ row }) => ({ row, deleted: false })), ...gone.map((row) => ({ row, deleted: true }))],
      openRejects: bad.filter((entry) => !overtaken(entry)).length,
      counts: {
        landed: entries.filter(({ fresh }) => fresh).length,
        new: added.filter(({ fresh, replaces }) => fresh && !replaces).length,
        changed: added.filter(({ fresh, replaces }) => fresh && replaces).length,
        restored: added.filter(({ fresh }) => !fresh).length,
        deleted: gone.length,
        rejected,
      },
    };
  }

  #order(a, b) {
    return a.file - b.file || (this.#rules.cursor ? a.row.stamp - b.row.stamp : 0);
  }

  #entries(files) {
    const { keyed, cursor, parts } = this.#rules;
    const promoted = parts ? this.#promotedFiles : [];
    const isKnown = (file) => promoted.some(({ name, rows }) => name === file.name || rows === file.rows);
    return files.flatMap(({ rows }, file) => {
      const isBroken = ({ id, amount }) => Number.isNaN(Number(amount)) || (keyed && id === null);
      const clashes = (row) =>
        keyed &&
        rows.some(
          (other) =>
            !isBroken(other) &&
            other.id === row.id &&
            (!cursor || other.stamp === row.stamp) &&
            this.print(other) !== this.print(row),
        );
      const fresh = !promoted.some((other) => other.rows === rows);
      const atTheEnd = parts && !files.slice(file).some(isKnown);
      return rows.map((row) => ({ row, file, fresh, atTheEnd, bad: isBroken(row) || clashes(row) }));
    });
  }

  #byKey(entries, onTop) {
    const current = new Map(this.current.map((row) => [row.id, row]));
    const added = [];
    const good = entries.filter(({ bad }) => !bad);
    for (const [id, turns] of groupBy(good, ({ row }) => row.id)) {
      const stored = this.versions.findLast(({ row }) => row.id === id)?.row;
      turns.sort((a, b) => this.#order(a, b));
      for (const entry of turns) {
        const isNews = !stored || entry.atTheEnd || (this.#rules.cursor && entry.row.stamp > stored.stamp);
        if (entry !== turns.at(-1) && !(entry.fresh && isNews)) continue;
        const before = current.get(id);
        if (before && this.print(before) === this.print(entry.row)) continue;
        added.push({ ...entry, replaces: before });
        current.set(id, entry.row);
      }
    }
    const keepsAll = this.#rules.ignoreDeletes || entries.some(({ row, fresh }) => fresh && row.id === null);
    const mayDelete = !keepsAll && !onTop;
    const gone = this.current.filter(({ id }) => mayDelete && !entries.some(({ row }) => row.id === id));
    return { added, gone, current: [...current.values()].filter((row) => !gone.includes(row)) };
  }

  #byCount(entries, onTop) {
    const good = entries.filter(({ bad }) => !bad);
    const unmatched = onTop ? [] : [...this.current];
    const added = [];
    for (const entry of [...good.filter(({ fresh }) => !fresh && !onTop), ...good.filter(({ fresh }) => fresh)]) {
      const index = unmatched.findIndex((row) => this.print(row) === this.print(entry.row));
      if (index >= 0) unmatched.splice(index, 1);
      else added.push(entry);
    }
    const gone = this.#rules.ignoreDeletes ? [] : unmatched;
    const current = [...this.current];
    for (const row of gone) current.splice(current.indexOf(row), 1);
    return { added, gone, current: [...current, ...added.map(({ row }) => row)] };
  }

  /** New parts after the promoted ones take nothing away. */
  #onlyAdds(files) {
    const promoted = this.#promotedFiles;
    return this.#rules.parts && promoted.length > 0 && promoted.every(({ rows }, at) => files[at]?.rows === rows);
  }
}
