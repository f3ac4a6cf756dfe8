const DIGIT = String.raw`\d`;

/** The numbers between two of one length, each stretch as a character class for each place. */
function stretches(low: string, high: string): string[][] {
  if (!low) return [[]];
  const [first, last, lowRest, highRest] = [Number(low[0]), Number(high[0]), low.slice(1), high.slice(1)];
  const after = (digit: number, from: string, to: string) => stretches(from, to).map((rest) => [`${digit}`, ...rest]);
  if (first === last) return after(first, lowRest, highRest);
  const [zeros, nines] = ['0'.repeat(lowRest.length), '9'.repeat(lowRest.length)];
  const [from, to] = [lowRest === zeros ? first : first + 1, highRest === nines ? last : last - 1];
  const lead = from === to ? `${from}` : to - from === 9 ? DIGIT : `[${from}-${to}]`;
  return [
    ...(from > first ? after(first, lowRest, nines) : []),
    ...(from <= to ? [[lead, ...Array.from(zeros, () => DIGIT)]] : []),
    ...(to < last ? after(last, zeros, highRest) : []),
  ];
}

function unsigned(least: bigint, most: bigint, scale: number): string[] {
  if (least > most) return [];
  const [low = '', high = ''] = [least, most].map((units) => String(units).padStart(scale + 1, '0'));
  const spell = (from: string, to: string) =>
    stretches(from, to).map((places) =>
      (scale ? places.toSpliced(-scale, 0, String.raw`\.`) : places)
        .join('')
        .replace(/(?:\\d){2,}/g, (run) => `${DIGIT}{${run.length / DIGIT.length}}`),
    );
  if (low.length === high.length) return spell(low, high);
  const [shortest, longest] = [low.length - scale, high.length - scale - 2];
  const fraction = scale ? String.raw`\.\d{${scale}}` : '';
  return [
    ...spell(low, '9'.repeat(low.length)),
    ...(shortest <= longest ? [String.raw`[1-9]\d{${shortest},${longest}}${fraction}`] : []),
    ...spell('1'.padEnd(high.length, '0'), high),
  ];
}

/**
 * Matches the texts of the numbers in a range, which is counted in the last place of the scale. Exact numbers travel as
 * strings, and a pattern is the only bound that a schema can put on one.
 */
export function rangePattern(least: bigint, most: bigint, scale: number): string {
  const positive = unsigned(least > 0n ? least : 0n, most, scale);
  if (least === -most && most > 0n) return `^-?(?:${positive.join('|')})$`;
  const negative = unsigned(most < 0n ? -most : 1n, -least, scale).map((pattern) => `-${pattern}`);
  return `^(?:${[...positive, ...negative].join('|') || String.raw`[^\s\S]`})$`;
}
