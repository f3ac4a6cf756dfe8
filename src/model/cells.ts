/** What a slice says of itself when it was read from sheets or pages. */
export interface CellFacts {
  /**
   * Its cells have types. A value spelled as in `TYPED_SPELLINGS` is a true number, date or error, unless its line
   * lists the field in `_text`.
   */
  typedCells?: boolean;
  /** Its sheets or pages, in order. A row's `_pos` is its number there, plus the offset. */
  sections?: Section[];
}

export interface Section {
  name: string;
  offset: number;
}

/** The typed values that a contract's settings could bend, as patterns for both JavaScript and RE2. */
export const TYPED_SPELLINGS = {
  fraction: String.raw`-?\d+\.\d+(e[+-]\d+)?`,
  date: String.raw`\d{4}-\d\d-\d\d( [\d:.]+)?`,
  error: '#[A-Z].*',
};

/** Lands in place of a formula that was saved without its result, and counts as an error. */
export const NOT_CALCULATED = '#NOT_CALCULATED!';

/** As `orders.xlsx[March]:12`. */
export function placeOf(file: string, position: number, sections: readonly Section[] = []): string {
  const section = sections.findLast(({ offset }) => offset < position);
  return section ? `${file}[${section.name}]:${position - section.offset}` : `${file}:${position}`;
}
