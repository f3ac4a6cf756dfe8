import { Uniqueness } from '../../profile/key-profile.ts';
import type { CellAt } from './read-values.ts';

/** So many of a file's rows are looked for in the next. */
const SAMPLE_ROWS = 5000;

/** Watches the files of a series in their order, and tells how much of each comes again in the next. */
export class Overlap {
  readonly #key: number[];
  readonly #keys = new Uniqueness();
  #previous = new Map<string, string[]>();
  #current = new Map<string, string[]>();
  #met = new Set<string>();
  /** For each file but the last, the share of its rows that the next has too. */
  readonly #shares: number[] = [];
  /** For each column, in how many of those rows it kept its value, and which values those were. */
  readonly #kept: { times: number; values: Set<string> }[];
  #shared = 0;
  #identical = 0;
  #rowsInFile = 0;
  #countsRows = true;

  /** With no key, a row is known by all of its values. */
  constructor(width: number, key: number[]) {
    this.#key = key;
    this.#kept = Array.from({ length: width }, () => ({ times: 0, values: new Set<string>() }));
  }

  observe(cellAt: CellAt): void {
    let all: string[] | undefined;
    const allCells = () => (all ??= this.#kept.map((_, index) => cellAt(index)));
    const id = (this.#key.length ? this.#key.map(cellAt) : allCells()).join('\0');
    if (this.#key.length) this.#keys.observe(id);
    this.#countsRows &&= id === String(++this.#rowsInFile);
    if (this.#current.size < SAMPLE_ROWS) this.#current.set(id, allCells());
    const earlier = this.#previous.get(id);
    if (!earlier || this.#met.has(id)) return;
    const cells = allCells();
    this.#met.add(id);
    this.#shared++;
    if (earlier.every((cell, index) => cell === cells[index])) this.#identical++;
    this.#kept.forEach((column, index) => {
      const cell = cells[index] ?? '';
      if (cell !== earlier[index]) return;
      column.times++;
      if (column.values.size < SAMPLE_ROWS) column.values.add(cell);
    });
  }

  endFile(): void {
    if (this.#current.size === 0) return;
    if (this.#previous.size > 0) this.#shares.push(this.#met.size / this.#previous.size);
    [this.#previous, this.#current, this.#met, this.#rowsInFile] = [this.#current, new Map(), new Set(), 0];
  }

  /** No key is in two files. */
  get isDisjoint(): boolean {
    return this.#key.length === 0 || this.#keys.holds;
  }

  /** Most rows of a file come again in the next, changed or not. */
  get repeatsMost(): boolean {
    return this.#shares.reduce((sum, share) => sum + share, 0) * 2 > this.#shares.length;
  }

  get changesFew(): boolean {
    return this.#identical * 2 >= this.#shared;
  }

  /** The key only numbers each file's rows from 1: under the same number, no other column names the same thing. */
  get restarts(): boolean {
    const identifies = ({ times, values }: { times: number; values: Set<string> }, index: number) =>
      !this.#key.includes(index) && times * 2 > this.#shared && values.size > 1;
    return this.#countsRows && !this.changesFew && !this.#kept.some(identifies);
  }
}
