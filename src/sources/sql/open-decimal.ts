import { MAX_PRECISION, type ScalarType } from '../../model/column-type.ts';

const SPARE_DIGITS = 3;
const LEAST_OPEN_SCALE = 10;

export interface Choice {
  type: ScalarType;
  remark?: string;
}

/** The most digits that a sample has before and after the point. */
export interface Digits {
  whole?: number;
  scale?: number;
}

/** The type for numbers whose declaration gives no scale, or more digits than a decimal has. */
export function openDecimal(declared: string, { whole = 0, scale = 0 }: Digits, leastScale = LEAST_OPEN_SCALE): Choice {
  const room = MAX_PRECISION - whole - SPARE_DIGITS;
  if (scale > room) {
    const remark = `${declared} in the source, with values that no decimal holds, so it is kept as text.`;
    return { type: { kind: 'text' }, remark };
  }
  // A scale this long comes from a division, and varies from row to row.
  const wanted = scale > LEAST_OPEN_SCALE ? scale + 4 : Math.max(scale, leastScale);
  return {
    type: { kind: 'decimal', precision: MAX_PRECISION, scale: Math.min(wanted, room) },
    remark: `${declared} in the source. The scale was chosen from its values; one that needs more stops the load.`,
  };
}
