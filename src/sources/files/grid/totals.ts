import type { SampleRow } from './grid.ts';
import { isAmount, type Label } from './total-label.ts';
import { countsRecords } from './trailer.ts';
import { AMOUNT, STATISTIC } from './wording.ts';

/** A total may sum this many smaller groups. */
const MAX_GROUPS = 1000;
/** A total may be split over this many rows, one for each currency or unit. */
const MAX_SHARES = 50;

/** A cell's number under a decimal point, and under a decimal comma. It only tells totals apart, and never lands. */
function amountsOf(cell = ''): [number, number] {
  const plain = Number(cell);
  if (Number.isFinite(plain)) return [plain, cell.includes('.') ? Number(cell.replace('.', '')) : plain];
  if (!AMOUNT.test(cell)) return [0, 0];
  const sign = /[-−(]/.test(cell) ? -1 : 1;
  const read = (noise: RegExp) => sign * (Number(cell.replace(noise, '').replace(',', '.')) || 0);
  return [read(/[^\d.]/g), read(/[^\d,]/g)];
}

const isNear = (stated: number, sum: number, slack: number) => Math.abs(stated - sum) < Math.abs(stated) * slack;

interface Mark {
  rows: number;
  /** Two for each column, as `amountsOf` gives them. */
  sums: Float64Array;
}

interface Claim {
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
  #last: string[] = [];
  #isOneType = true;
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

  observe(cells: string[], line: number, label: Label | undefined, mayBeTrailer: boolean): void {
    if (this.#followsTotal && STATISTIC.test(cells.find(Boolean) ?? '')) this.#closing.push(line);
    else [this.#followsTotal, this.#closing] = [false, []];
    if (mayBeTrailer && this.#isTrailer(cells)) this.#closing.push(line);
    const isHollow = label !== undefined && this.#isHollow(cells);
    if (label !== 'none' || cells[0] || this.#shares.length > MAX_SHARES) this.#shares = [];
    else if (isHollow || this.#shares.length > 0) this.#shares.push({ line, cells, above: this.#now.sums.slice() });
    if (label && (isHollow || label !== 'none')) this.#weigh(cells, { line, label, isHollow, summed: 0 });
    else this.#add(cells);
  }

  #isHollow(cells: string[]): boolean {
    return this.#now.rows > 0 && this.#hasGap.some((hasGap, index) => !hasGap && !cells[index]);
  }

  #isTrailer(cells: string[]): boolean {
    const { rows, sums } = this.#now;
    const isSum = (index: number) =>
      amountsOf(cells[index]).some((amount, mark) => isNear(amount, sums[2 * index + mark] ?? 0, 1e-9));
    const isUnlike = this.#isHollow(cells) || (rows > 1 && this.#summable.some((index) => index > 0 && isSum(index)));
    return rows > 0 && countsRecords(cells, { rows, last: this.#last, isOneType: this.#isOneType, isUnlike });
  }

  #weigh(cells: string[], claim: Claim): void {
    const { label } = claim;
    this.claims.push(claim);
    const start = this.#marks.findLast((mark) => this.#addsUp(claim, cells, mark));
    if (start) claim.summed = this.#now.rows - start.rows;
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
          return isNear(stated, above[2 * index + mark] ?? 0, 1e-9);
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
    this.#isOneType &&= this.#now.rows === 0 || cells[0] === this.#last[0];
    this.#now.rows++;
    this.#last = cells;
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
        return isNear(amount, sum, slack);
      }),
    );
    const oneIsEnough = label === 'plain' || (isHollow && label === 'named');
    return sums.length > 0 && (oneIsEnough || sums.length * 2 >= stated.length);
  }
}

function saysEnough({ label, isHollow }: Claim): boolean {
  return label === 'sure' || (label === 'plain' && isHollow);
}

/** A column that counts the rows holds no amounts, although its third value is the sum of the two before. */
function maySum(values: string[]): boolean {
  const counts = values.length > 2 && values.every((value, index) => Number(value) === Number(values[0]) + index);
  return values.length === 0 || (!counts && values.some((value) => AMOUNT.test(value)));
}
