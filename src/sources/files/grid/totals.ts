import { type GridRow, isFilled, type SampleRow } from './grid.ts';
import {
  AMOUNT,
  NAMED_TOTAL,
  NO_RESULT,
  STATISTIC,
  SURE_TOTAL,
  TOTAL,
  TOTAL_WORD,
  TRAILER,
  UNIT,
  WEAK_TOTAL,
} from './wording.ts';

/** A label stands in one of a row's first cells, or is its first filled one. */
export const LABEL_CELLS = 3;
/** A total may sum this many smaller groups. */
const MAX_GROUPS = 1000;

/** A total may be split over this many rows, one for each currency or unit. */
const MAX_SHARES = 50;

/** How much a row says of itself that it is a total. */
export type Label = 'sure' | 'plain' | 'named' | 'none';

/** False for nearly every record, at little cost. */
export function mayBeAside(cells: GridRow['cells'], anchors: number[]): boolean {
  for (const index of anchors) {
    if (!isFilled(cells[index]) || (index >= LABEL_CELLS && TOTAL_WORD.test(cells[index] ?? ''))) return true;
  }
  for (let index = 0; index < LABEL_CELLS; index++) if (TOTAL_WORD.test(cells[index] ?? '')) return true;
  return false;
}

export const isAmount = (cell: string) => AMOUNT.test(cell) || NO_RESULT.test(cell);

/** Undefined for a row that cannot be a total. `anchors` are the first columns that records fill. */
export function labelOf(cells: string[], anchors: number[]): Label | undefined {
  if (!mayBeAside(cells, anchors)) return undefined;
  const isLabel = (cell: string, index: number) =>
    (index < LABEL_CELLS || index === cells.findIndex(Boolean)) && NAMED_TOTAL.test(cell);
  const at = cells.findIndex(
    (cell, index) => isLabel(cell, index) || (index === 0 && (TOTAL.test(cell) || WEAK_TOTAL.test(cell))),
  );
  const isWhole = anchors.every((index) => cells[index]);
  if (at < 0 && isWhole) return undefined;
  const others = cells.filter((cell, index) => cell && index !== at);
  const texts = others.filter((cell) => !isAmount(cell) && !UNIT.test(cell)).length;
  if (texts > 1 || !others.some(isAmount)) return undefined;
  // A row that starts with a whole number or a date has its key.
  if (at < 0) return /^\d+$/.test(cells[0] ?? '') || (texts > 0 && /^\d/.test(cells[0] ?? '')) ? undefined : 'none';
  // `1999,Total assets` is an account in a chart of accounts.
  if (at > 0 && isWhole && !TOTAL.test(cells[at] ?? '') && !cells[at]?.includes(cells[0] ?? '')) return undefined;
  const label = texts === 0 && at === cells.findIndex(Boolean) ? (cells[at] ?? '') : '';
  return SURE_TOTAL.test(label) ? 'sure' : TOTAL.test(label) ? 'plain' : 'named';
}

/** A cell's number under a decimal point, and under a decimal comma. It only tells totals apart, and never lands. */
function amountsOf(cell = ''): [number, number] {
  const plain = Number(cell);
  if (Number.isFinite(plain)) return [plain, cell.includes('.') ? Number(cell.replace('.', '')) : plain];
  if (!AMOUNT.test(cell)) return [0, 0];
  const sign = /[-−(]/.test(cell) ? -1 : 1;
  const read = (noise: RegExp) => sign * (Number(cell.replace(noise, '').replace(',', '.')) || 0);
  return [read(/[^\d.]/g), read(/[^\d,]/g)];
}

interface Mark {
  rows: number;
  /** Two for each column, as `amountsOf` gives them. */
  sums: Float64Array;
}

export interface Claim {
  line: number;
  label: Label;
  /** It leaves a column empty that every record above it fills. */
  isHollow: boolean;
  /** How many rows it is the sum of; 0 if of none. */
  summed: number;
}

/** Tells totals from records by adding the records up. */
export class Totals {
  readonly claims: Claim[] = [];
  readonly #now: Mark;
  /** Where a group may have begun: at the top, and after each total. */
  readonly #marks: Mark[] = [];
  readonly #hasGap: boolean[];
  readonly #summable: number[];
  #followsTotal = false;
  /** Statistics under a total, or a trailer, so long as no record follows them. */
  #closing: number[] = [];
  /** The latest rows with no label, from a hollow one on, each with the sums of the records above it. */
  #shares: { line: number; cells: string[]; above: Float64Array }[] = [];
  #onTop: { claim: Claim; cells: string[]; mark: Mark } | undefined;

  constructor(width: number, sample: SampleRow[]) {
    this.#now = { rows: 0, sums: new Float64Array(2 * width) };
    this.#hasGap = Array(width).fill(false);
    this.#summable = [...this.#hasGap.keys()].filter((index) =>
      maySum(sample.flatMap(({ cells }) => cells[index] || [])),
    );
    this.#mark();
  }

  observe(cells: string[], line: number, label: Label | undefined): void {
    if (this.#followsTotal && STATISTIC.test(cells.find(Boolean) ?? '')) this.#closing.push(line);
    else [this.#followsTotal, this.#closing] = [false, []];
    const isHollow =
      label !== undefined && this.#now.rows > 0 && this.#hasGap.some((hasGap, index) => !hasGap && !cells[index]);
    if (label !== 'none' || cells[0] || this.#shares.length > MAX_SHARES) this.#shares = [];
    else if (isHollow || this.#shares.length > 0) this.#shares.push({ line, cells, above: this.#now.sums.slice() });
    if (label && (isHollow || label !== 'none')) this.#weigh(cells, { line, label, isHollow, summed: 0 });
    else this.#add(cells);
  }

  #weigh(cells: string[], claim: Claim): void {
    const { label } = claim;
    this.claims.push(claim);
    const start = this.#marks.findLast((mark) => this.#addsUp(claim, cells, mark));
    if (start) claim.summed = this.#now.rows - start.rows;
    if (claim.isHollow && countsRows(cells, this.#now.rows)) this.#closing.push(claim.line);
    const isTotal = claim.summed > 0 || saysEnough(claim);
    this.#followsTotal ||= isTotal && (label === 'plain' || label === 'sure');
    const isOnTop = this.#now.rows === 0 && label === 'plain';
    // Under a label, an empty cell proves nothing of the records, as this may yet be a total that does not add up.
    if (!isTotal) this.#add(cells, label === 'none');
    if (isTotal) this.#mark();
    else if (isOnTop) this.#onTop = { claim, cells, mark: this.#mark() };
  }

  /** The lines of the totals. One row may add up by chance, so most of those labelled like it must do so too. */
  settle(lastLine: number): Set<number> {
    const top = this.#onTop;
    if (top && this.#now.rows > 2 && this.#addsUp({ ...top.claim, label: 'named' }, top.cells, top.mark))
      top.claim.summed = this.#now.rows - 1;
    const lines = (['sure', 'plain', 'named', 'none'] as const).flatMap((label) => {
      const claims = this.claims.filter((claim) => claim.label === label);
      const sums = claims.filter(({ summed }) => summed > 0);
      const isHabit =
        sums.length * 2 >= claims.length &&
        sums.some(({ summed, isHollow }) => summed > 1 || label === 'plain' || (isHollow && label === 'named'));
      const isTotal = (claim: Claim) =>
        saysEnough(claim) || (isHabit && claim.summed > 0) || (claim.line === lastLine && claim.summed > 1);
      return claims.filter(isTotal).map(({ line }) => line);
    });
    return new Set([...lines, ...this.#splitTotal(), ...this.#closing].sort((a, b) => a - b));
  }

  /** The last rows, if together they are the sum of all records. */
  #splitTotal(): number[] {
    const start = this.#shares.slice(0, -1).findIndex(({ above }, from) =>
      this.#summable.some((index) =>
        [0, 1].some((mark) => {
          const stated = this.#shares
            .slice(from)
            .reduce((sum, { cells }) => sum + (amountsOf(cells[index])[mark] ?? 0), 0);
          return Math.abs(stated - (above[2 * index + mark] ?? 0)) < Math.abs(stated) * 1e-9;
        }),
      ),
    );
    // Two rows may match by chance, so each must also name its own currency or unit.
    const shares = start < 0 ? [] : this.#shares.slice(start);
    const units = new Set(shares.flatMap(({ cells }) => cells.filter((cell) => !isAmount(cell)).join('') || []));
    return units.size === shares.length ? shares.map(({ line }) => line) : [];
  }

  #add(cells: string[], showsGaps = true): void {
    const { sums } = this.#now;
    for (const index of this.#summable) {
      const [point, comma] = amountsOf(cells[index]);
      sums[2 * index] = (sums[2 * index] ?? 0) + point;
      sums[2 * index + 1] = (sums[2 * index + 1] ?? 0) + comma;
    }
    for (let index = 0; showsGaps && index < this.#hasGap.length; index++) this.#hasGap[index] ||= !cells[index];
    this.#now.rows++;
  }

  #mark(): Mark {
    const mark = { rows: this.#now.rows, sums: this.#now.sums.slice() };
    if (this.#marks.push(mark) > MAX_GROUPS) this.#marks.splice(1, 1);
    return mark;
  }

  /** Beside its sums, a total may hold averages and counts. Shown figures are rounded. */
  #addsUp({ label, isHollow }: Claim, cells: string[], start: Mark): boolean {
    const stated = this.#summable.filter((index) => amountsOf(cells[index]).some(Boolean));
    const slack = label === 'plain' ? 1e-2 : 1e-4;
    const sums = stated.filter((index) =>
      amountsOf(cells[index]).some((amount, mark) => {
        const sum = (this.#now.sums[2 * index + mark] ?? 0) - (start.sums[2 * index + mark] ?? 0);
        return Math.abs(amount - sum) < Math.abs(amount) * slack;
      }),
    );
    const oneIsEnough = label === 'plain' || (isHollow && label === 'named');
    return sums.length > 0 && (oneIsEnough || sums.length * 2 >= stated.length);
  }
}

/** A trailer record may count the header and itself too. */
function countsRows([first = '', ...rest]: string[], rows: number): boolean {
  return TRAILER.test(first) && rest.some((cell) => [0, 1, 2].includes(Number(cell) - rows));
}

function saysEnough({ label, isHollow }: Claim): boolean {
  return label === 'sure' || (label === 'plain' && isHollow);
}

/** A column that counts the rows holds no amounts, although its third value is the sum of the two before. */
function maySum(values: string[]): boolean {
  const counts = values.length > 2 && values.every((value, index) => Number(value) === Number(values[0]) + index);
  return values.length === 0 || (!counts && values.some((value) => AMOUNT.test(value)));
}
